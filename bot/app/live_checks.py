"""`polquad doctor --live`: real calls, in the review channel alone, and to the model.

No result quotes a post or names a member, so that the output can go into a bug report.
"""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from bot.app.checks import NETWORK_FIX, Checks
from bot.llm.providers import ModelChoice
from bot.runtime import open_runtime
from bot.settings import Settings
from bot.wording import counted
from core.chat.card import Attachment, Button, Card, ChannelLink, Facts, Quote, paragraph
from core.chat.message import Community, MessageRef
from core.chat.platform import Connection
from core.clock import now
from core.compass import Position, Score
from core.errors import PlatformError, RefusedError
from core.models import Post
from core.usage import Meter, Usage
from storage import communities
from storage.db.database import Database
from storage.tables import CommunitySettings

# A rewrite is several calls, and the embedded model must first be loaded.
PATIENCE_SECONDS = 600.0

_POST = "Those idiots in parliament raised the fuel tax again, and rural drivers cannot afford it."
# Given, so that a model which thinks the post mild is still asked to rewrite it.
_SCORE = Score(Position(7, -4))
_FILE = Attachment("polquad-check.txt", b"A test by polquad doctor. It removes this by itself.\n")
_REFUSAL_FIX = "Correct the faults above, or the bot's access to the channel, and try again."


async def check_community(
    checks: Checks, database: Database, connection: Connection, row: CommunitySettings
) -> None:
    community, review_id = row.community, row.review_channel_id or ""
    platform, rehearsal = connection.platform, connection.rehearsal
    if (review := await platform.channel(community, review_id)) is None:
        # The plain checks have failed on it.
        return
    rights = await rehearsal.rights(community, review_id, is_review=True, with_actions=False)
    if rights.ok:
        checks.passed(f"#{review.name}: {rights.detail}")
    else:
        checks.failed(f"#{review.name}: {rights.detail}", rights.fix)
    await _Calls(checks, connection, community, review_id, rights.fix).try_all()

    policy = await database.read(communities.policy_for, community)
    for each in await database.read(communities.channels, community):
        if each.watched and (channel := await platform.channel(community, each.channel_id)):
            rights = await rehearsal.rights(
                community, channel.id, is_review=False, with_actions=policy.actions
            )
            if rights.ok:
                checks.passed(f"#{channel.name}: {rights.detail}")
            else:
                checks.warning(f"#{channel.name}: {rights.detail}", rights.fix)
    for found in await rehearsal.cautions(
        community, review_id, pinged=policy.threat_groups, with_actions=policy.actions
    ):
        checks.warning(f"{found.subject}: {found.detail}", found.fix)


class _Calls:
    """Each step returns what it did."""

    def __init__(
        self,
        checks: Checks,
        connection: Connection,
        community: Community,
        channel_id: str,
        fix: str,
    ) -> None:
        self._checks = checks
        self._platform, self._rehearsal = connection.platform, connection.rehearsal
        self._refusal_fix = fix or _REFUSAL_FIX
        self._key = f"doctor-{secrets.token_hex(8)}"
        # Its id is known once it is posted.
        self._ref = MessageRef(community, channel_id, "")
        # With each kind of thing that a real card holds.
        self._card = Card(
            "POLQUAD check",
            (
                paragraph("polquad doctor is trying its calls in ", ChannelLink(channel_id), "."),
                Quote("A quotation", "It will remove this by itself.", highlights=((8, 14),)),
                Facts((("Started", now()),)),
            ),
            footer="There is nothing to decide.",
            buttons=(Button("v1:check:", "A button"),),
        )

    async def try_all(self) -> None:
        try:
            await self._try("Post", self._post)
            if self._ref.id:
                # An edit drops the mark by which a card is found.
                await self._try("Find", self._find)
                await self._try("Edit", self._edit)
                await self._try("Read", self._read)
                await self._try("Thread", self._thread)
                await self._try("File", self._file)
        finally:
            if self._ref.id:
                await self._try("Delete", self._delete)

    async def _try(self, name: str, step: Callable[[], Awaitable[str]]) -> None:
        try:
            self._checks.passed(f"{name}: {await step()}")
        except PlatformError as error:
            fix = self._refusal_fix if isinstance(error, RefusedError) else NETWORK_FIX
            self._checks.failed(f"{name}: {error}", fix)

    async def _post(self) -> str:
        ref = self._ref
        sent = await self._platform.send(ref.community, ref.channel_id, self._card, key=self._key)
        self._ref = replace(ref, id=sent)
        return "A test card was posted."

    async def _edit(self) -> str:
        await self._platform.update(self._ref, replace(self._card, buttons=()))
        return "The card was changed."

    async def _read(self) -> str:
        platform, ref = self._platform, self._ref
        if (own := await platform.fetch(ref)) is None:
            raise RefusedError("The bot cannot read its own card back.")
        span = own.sent_at - timedelta(seconds=1), own.sent_at
        for posts in (
            await platform.around(ref, before=0, after=0),
            await platform.between(ref.community, ref.channel_id, *span, limit=100),
        ):
            if ref not in (post.ref for post in posts):
                raise RefusedError("The channel's history lacks the card.")
        if await platform.link(ref) is None:
            raise RefusedError("The card has no link.")
        await platform.member(ref.community, own.author.id)
        await platform.staff(ref.community, ref.channel_id)
        return "The card, its link, the history and the members were read."

    async def _find(self) -> str:
        ref = self._ref
        if await self._platform.find(ref.community, ref.channel_id, key=self._key) != ref.id:
            raise RefusedError("The bot cannot find its card, so a retry could post one twice.")
        return "The card was found again by its key."

    async def _thread(self) -> str:
        remark = await self._rehearsal.thread(self._ref, self._card)
        return f"A thread was opened, and took a reply. {remark}".strip()

    async def _file(self) -> str:
        returned = await self._rehearsal.file(self._ref.community, self._ref.channel_id, _FILE)
        if returned != _FILE.content:
            raise RefusedError("A file came back changed.")
        return "A file was uploaded, downloaded and deleted."

    async def _delete(self) -> str:
        await self._platform.withdraw(self._ref)
        return "The card was deleted."


async def check_model(checks: Checks, choice: ModelChoice, settings: Settings) -> None:
    """On a database of its own, so that no cache answers and the real one is not written to."""
    with TemporaryDirectory() as folder:
        alone = {"model": choice.name, "api_base": choice.api_base, "database_url": None}
        async with open_runtime(settings.model_copy(update=alone | {"home": Path(folder)})) as it:
            await it.models.prepare_rewrites()
            await it.load_encoder()
            # With the editor, the calculator does the scoring, and no language model is fetched.
            if not it.models.main.editor:
                meter, start = Meter(), monotonic()
                await it.model.score([Post(_POST)], meter)
                spent = _spent(meter.total, monotonic() - start)
                checks.passed(f"{choice.name} scored a test post {spent}.")

            meter, start = Meter(), monotonic()
            result = await it.neutralizer.neutralize(_POST, it.strategy(), meter, original=_SCORE)
            spent = _spent(meter.total, monotonic() - start)
    if result.best:
        checks.passed(f"{choice.name} rewrote a test post {spent}.")
    else:
        detail = f"{choice.name} gave no rewrite that could be used ({result.verdict}), {spent}."
        checks.warning(detail, "If it recurs, see docs/reference/models.md.")


def _spent(usage: Usage, seconds: float) -> str:
    price = "no known price" if usage.cost_usd is None else f"${usage.cost_usd:.5f}"
    work = f"{counted(usage.calls, 'call')}, {counted(usage.tokens, 'token')}"
    return f"in {seconds:.1f} s ({work}, {price})"
