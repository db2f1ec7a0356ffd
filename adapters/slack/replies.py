"""Private replies, which Slack lets us send only by a route that it hands out."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field

from adapters.slack.cards import card_payload
from adapters.slack.clients import SlackClient, webhook_client
from adapters.slack.directory import Directory
from adapters.slack.errors import SlackGoneError, core_errors, error_for
from adapters.slack.forms import form_view, needs_groups
from adapters.slack.text import Json
from core.chat.card import Attachment, Card, Form, Option, paragraph
from core.chat.platform import ReplyToken
from core.errors import GoneError, RefusedError

REPLY_LIFETIME = timedelta(minutes=30)

# A submitted form's problems by field, which Slack awaits. None closes the form.
Verdict = asyncio.Future[dict[str, str]]

_FILES_NOTE = paragraph("The files are in your direct messages with this app.")


class ReplyRoute(BaseModel):
    """The way back to one member. It travels in reply tokens and in forms' private metadata."""

    model_config = ConfigDict(frozen=True)

    channel_id: str
    member_id: str
    # Without one, replies go through chat.postEphemeral.
    response_url: str | None = Field(default=None, repr=False)
    # `replace_original` acts on the message that was clicked, even one that everyone sees.
    replaces: bool = False
    thread_ts: str | None = None
    expires_at: datetime = Field(default_factory=lambda: datetime.now(UTC) + REPLY_LIFETIME)

    def token(self) -> ReplyToken:
        return ReplyToken(self.model_dump_json(), self.expires_at)

    def without_url(self) -> "ReplyRoute":
        return ReplyRoute(
            channel_id=self.channel_id, member_id=self.member_id, thread_ts=self.thread_ts
        )


@dataclass(eq=False)
class SlackResponder:
    """Answers one command, click or form."""

    client: SlackClient
    directory: Directory
    route: ReplyRoute
    trigger_id: str
    # Set when it answers a form.
    verdict: Verdict | None = None

    async def reject(self, field: str, problem: str) -> bool:
        return self._settle({field: problem})

    def _settle(self, problems: dict[str, str]) -> bool:
        if self.verdict is None or self.verdict.done():
            return False
        self.verdict.set_result(problems)
        return True

    async def reply(self, card: Card, files: Sequence[Attachment] = ()) -> ReplyToken:
        self._settle({})
        if files:
            # A private reply cannot carry files.
            direct_id = await self.client.open_direct(self.route.member_id)
            await self.client.upload(direct_id, files)
            card = replace(card, sections=(*card.sections, _FILES_NOTE))
        try:
            await send_reply(self.client, self.route, card)
        except GoneError:
            # A form can stay open for longer than its response URL lasts.
            self.route = self.route.without_url()
            await send_reply(self.client, self.route, card)
        return self.route.token()

    async def open(self, form: Form) -> None:
        if self.verdict is not None:
            raise RefusedError("A form cannot answer another form.")
        groups = await self.directory.groups() if needs_groups(form) else []
        view = form_view(
            form,
            groups=[Option(group.id, group.name) for group in groups],
            # A submission comes with neither a channel nor a response URL.
            private_metadata=self.route.model_dump_json(),
        )
        await self.client.views_open(trigger_id=self.trigger_id, view=view)


async def send_reply(client: SlackClient, route: ReplyRoute, card: Card) -> None:
    if datetime.now(UTC) >= route.expires_at:
        raise SlackGoneError("expired_url")
    payload: Json = card_payload(card) | {"thread_ts": route.thread_ts}
    if route.response_url is None:
        await client.chat_postEphemeral(channel=route.channel_id, user=route.member_id, **payload)
        return
    with core_errors():
        answer = await webhook_client(route.response_url).send_dict(
            payload | {"response_type": "ephemeral", "replace_original": route.replaces}
        )
    code = _error_code(answer.body)
    if code == "invalid_blocks":
        # Slack documents rich text for messages, and says nothing of it for response URLs.
        await send_reply(client, route.without_url(), card)
    elif answer.status_code != 200 or code is not None:
        raise error_for(answer.status_code, code)


def _error_code(body: str) -> str | None:
    """A response URL answers with a bare word or with JSON, depending on its kind."""
    try:
        answer = json.loads(body)
    except ValueError:
        return body if body != "ok" and re.fullmatch(r"[a-z_]{1,60}", body) else None
    return answer.get("error") if isinstance(answer, dict) else None
