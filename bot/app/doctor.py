"""The checks behind `polquad doctor`. Only the live ones change or download anything."""

import asyncio
import os
import shutil
import stat
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from pathlib import Path

from adapters.models.calculator.reader import EncoderReader
from adapters.models.local.catalogue import DEFAULT, EDITOR, Weights, cache_folder, has_editor
from bot.app import live_checks
from bot.app.checks import (
    NETWORK_FIX,
    PATIENCE_SECONDS,
    Check,
    Verdict,
    guarded,
    label_of,
    name_of,
    split_advice,
    subject_of,
)
from bot.app.connections import connections_for
from bot.chat.moderating import missing_powers
from bot.database import inspect_database
from bot.llm.providers import ModelChoice, configured_models, price_remark, try_model
from bot.settings import ENV_FILE, TOML_FILE, Fault, Settings, unknown_variables, variable_name
from core.chat.platform import Channel, Connection, Platform, Power
from core.errors import NotInstalledError
from core.scoring.trained_calculator import CalculatorMode
from storage import communities
from storage.admin import damage
from storage.db.database import FILENAME, Database
from storage.tables import ChannelSettings, CommunitySettings

_INIT = "Run `polquad init`."
_TOKENS = {"Discord": ("discord_token",), "Slack": ("slack_bot_token", "slack_app_token")}
# How the names of the settings that each part relies on begin.
_RELIES_ON = {
    "Disk": ("home",),
    "Database": ("home", "database_url", "encryption_key", "previous_encryption_key"),
    "Discord": ("discord_token", "discord_api_url"),
    "Slack": ("slack_",),
    "Model": ("model", "api_base", "fallback_"),
}

_TOO_LITTLE_GB, _LITTLE_GB = 0.05, 1.0

SCREEN_FIX = "Install polquad-bot again."
_NOTICE = timedelta(days=90)
_FETCH_NOW = "`polquad run` fetches it from huggingface.co."

_ROWS_NAMED = 10
_AROUND_DAMAGE = (
    "The bot works around it. Check the disk. Restore a backup to have the text again, or let "
    "it expire."
)
_RECOVER = (
    "Stop the bot, check the disk, and restore a backup. With none, keep a copy and save what "
    "is left with: sqlite3 polquad.db .recover | sqlite3 recovered.db"
)
_SET_UP = "Have an admin run /polquad setup there."


class Examination:
    def __init__(self, settings: Settings, faults: Sequence[Fault], *, live: bool) -> None:
        self._is_live = live
        self._is_tried_live = False
        self._settings = settings
        self._faults = faults
        self._stack = AsyncExitStack()
        self._database: Database | None = None

    async def checks(self) -> AsyncGenerator[Check]:
        settings = self._settings
        for check in check_settings_files(settings):
            yield check
        served = [name for name, own in _TOKENS.items() if any(getattr(settings, t) for t in own)]
        if not served:
            fix = f"{_INIT} Scanning files needs no platform."
            yield Check.failed("Platforms", "There is no Discord or Slack token.", fix)
        parts: list[tuple[str, Callable[[], AsyncIterator[Check]], str]] = [
            ("Disk", self._disk, "Check POLQUAD_HOME and its permissions."),
            ("Database", self._open_database, "Correct that, or restore it from a backup."),
            *((name, partial(self._platform, name), _INIT) for name in served),
            ("Screen", check_screen, SCREEN_FIX),
            ("Model", self._models, "Set both, or neither."),
        ]
        async with self._stack:
            for subject, part, usual_fix in parts:
                if self._is_in_doubt(subject):
                    yield Check.warning(subject, "Not checked.", "Correct its settings first.")
                    continue
                try:
                    async for check in part():
                        yield check
                except Exception as error:
                    yield Check.of_error(subject, error, usual_fix)

    def _is_in_doubt(self, subject: str) -> bool:
        """With a default in place of a bad URL, a key would go to the wrong server."""
        names = [fault.setting for fault in self._faults]
        return any(name is None or name.startswith(_RELIES_ON.get(subject, ())) for name in names)

    async def _disk(self) -> AsyncIterator[Check]:
        yield check_disk(self._settings.home)

    async def _open_database(self) -> AsyncIterator[Check]:
        found = self._stack.enter_context(inspect_database(self._settings))
        self._database = found.database
        place = "PostgreSQL" if self._settings.database_url else self._settings.home / FILENAME
        is_torn = await found.database.read(damage.has_damaged_pages) if found.database else False
        if is_torn:
            self._database = None
            yield Check.failed("Database", f"{place} has damaged pages.", _RECOVER)
        elif found.database and (rows := await found.database.read(damage.damaged_rows)):
            more = f" and {len(rows) - _ROWS_NAMED:,} more" * (len(rows) > _ROWS_NAMED)
            detail = f"Stored text is damaged in {', '.join(rows[:_ROWS_NAMED])}{more}."
            yield Check.failed("Database", detail, _AROUND_DAMAGE)
        elif found.database:
            yield Check.passed("Database", f"{place} opens, is up to date, and is undamaged.")
        elif found.exists:
            detail = f"{place} is from an older release, so its communities were not checked."
            yield Check.warning("Database", detail, "Back it up. `polquad run` upgrades it.")
        else:
            yield Check.passed("Database", f"{place} is new: the first start sets it up.")

    async def _platform(self, name: str) -> AsyncIterator[Check]:
        self._is_tried_live = False
        async for check in self._communities(name):
            yield check
        if self._is_live and not self._is_tried_live:
            fix = "They need a token that works, and a review channel chosen with /polquad setup."
            yield Check.failed(name, "No live call was tried.", fix)

    async def _communities(self, name: str) -> AsyncIterator[Check]:
        # Each alone, so that half of Slack's tokens do not keep Discord from being checked.
        others = {t: None for other, tokens in _TOKENS.items() if other != name for t in tokens}
        [connection] = connections_for(self._settings.model_copy(update=others))
        self._stack.push_async_callback(connection.close)
        verdicts = []
        async for check in guarded(name, check_credentials(connection), NETWORK_FIX):
            verdicts.append(check.verdict)
            yield check
        # The first finding is about the token, without which no channel can be looked up.
        if self._database is None or verdicts[0] is not Verdict.OK:
            return
        rows = await self._database.read(communities.present, [connection.platform.name])
        rows = [row for row in rows if row.community.is_in_chat]
        if not rows:
            fix = "Start `polquad run`, then have an admin run /polquad setup."
            yield Check.warning(name, "No community is set up yet.", fix)
        for row in rows:
            checks = check_community(self._database, connection.platform, row)
            async for check in guarded(name_of(row), checks, NETWORK_FIX):
                yield check
            if self._is_live and row.review_channel_id:
                self._is_tried_live = True
                checks = live_checks.check_community(self._database, connection, row)
                async for check in guarded(
                    name_of(row), checks, NETWORK_FIX, live_checks.PATIENCE_SECONDS
                ):
                    yield check

    async def _models(self) -> AsyncIterator[Check]:
        for choice in configured_models(self._settings):
            if not choice.is_local:
                # On a busy machine, loading litellm would use up the provider's time.
                import_module("adapters.models.hosted")
            setting = variable_name("fallback_model" if choice.is_fallback else "model")
            fix = f"Check {setting}, its key and its server."
            checks = check_model(choice, self._settings, live=self._is_live)
            seconds = live_checks.PATIENCE_SECONDS if self._is_live else PATIENCE_SECONDS
            async for check in guarded(subject_of(choice), checks, fix, seconds):
                yield check


def check_settings_files(settings: Settings) -> Iterator[Check]:
    for name, meant in unknown_variables().items():
        fix = f"Did you mean {meant}?" if meant else "Remove it."
        yield Check.warning("Settings", f"{name} is not a setting, and is ignored.", fix)
    if os.name == "posix":
        for file in (ENV_FILE, TOML_FILE):
            if _holds_secrets(file) and file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
                detail = f"Other users can read the secrets in {file}."
                yield Check.warning("Settings", detail, f"Run: chmod 600 {file}")
    if settings.discord_token and not settings.encryption_key:
        detail = "Stored posts are not encrypted, which Discord's developer terms require."
        yield Check.warning("Encryption", detail, "Run `polquad init` to add a key.")


def check_disk(home: Path) -> Check:
    folder = nearest_existing(home)
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        detail = f"{folder} is not a folder that this user can write to."
        return Check.failed("Disk", detail, "Change its permissions, or set POLQUAD_HOME.")
    free = free_gb(folder)
    detail = f"{home} has {free:.2f} GB free."
    if free >= _LITTLE_GB:
        return Check.passed("Disk", detail)
    verdict = Check.failed if free < _TOO_LITTLE_GB else Check.warning
    return verdict("Disk", detail, "Make room, or set POLQUAD_HOME to another disk.")


def free_gb(folder: Path) -> float:
    return shutil.disk_usage(nearest_existing(folder)).free / 1e9


def nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next(each for each in (path, *path.parents) if each.exists())


def _holds_secrets(file: Path) -> bool:
    content = file.read_bytes().lower() if file.is_file() else b""
    return any(word in content for word in (b"_token", b"_key", b"database_url"))


async def check_model(
    choice: ModelChoice, settings: Settings, *, live: bool
) -> AsyncIterator[Check]:
    # First, since it explains why an ended model does not answer.
    if not choice.is_local and (ending := _check_ending(choice)):
        yield ending
    is_at_hand = True
    if choice.is_local:
        checks = await _check_embedded(choice, settings)
        for check in checks:
            yield check
        is_at_hand = checks[0].verdict is Verdict.OK
    elif not live:
        await try_model(choice, settings)
        yield Check.passed(subject_of(choice), f"{choice.name} scored a test sentence.")
    if live and is_at_hand:
        async for check in live_checks.check_model(choice, settings):
            yield check
    if remark := price_remark(choice, settings):
        yield Check.warning("Budget", *split_advice(remark, "Set a budget in tokens."))


async def check_screen() -> AsyncIterator[Check]:
    await asyncio.to_thread(EncoderReader().load)
    yield Check.passed("Screen", "The calculator's files are whole.")


def _check_ending(choice: ModelChoice) -> Check | None:
    from adapters.models.hosted.listing import last_day

    today, day = datetime.now(UTC).date(), last_day(choice.name)
    if day is None or day > today + _NOTICE:
        return None
    detail = f"{choice.name} {'ended' if day < today else 'ends'} on {day}, by litellm's table."
    return Check.warning(
        subject_of(choice), detail, "Choose a newer model: see docs/reference/models.md."
    )


async def _check_embedded(choice: ModelChoice, settings: Settings) -> list[Check]:
    """First the model that writes most rewrites."""
    subject, own = subject_of(choice), settings.model_file
    checks = [_check_weights(subject, "editor", EDITOR)] if has_editor(own) else []
    try:
        await try_model(choice, settings)
    except NotInstalledError as error:
        if not checks or settings.calculator is CalculatorMode.MODEL:
            raise
        lack, fix = split_advice(str(error), "")
        lost = "Framing maps, and posts in a language that the editor or calculator lacks, need it."
        return [*checks, Check.warning(subject, f"{lack} {lost}", fix)]
    return [*checks, _check_weights(subject, "language model", DEFAULT, own)]


def _check_weights(subject: str, name: str, weights: Weights, own: Path | None = None) -> Check:
    file = own or weights.file
    if file.is_file():
        with file.open("rb") as content:
            if content.read(4) != b"GGUF":
                fix = "Point POLQUAD_MODEL_FILE at one, or delete this one to fetch it again."
                return Check.failed(subject, f"{file} is not a GGUF file.", fix)
    if file.exists():
        return Check.passed(subject, f"The embedded {name} is at {file}.")
    detail = f"The embedded {name} ({weights.checkpoint_gb:g} GB) is not downloaded yet"
    if (free := free_gb(cache_folder())) < weights.needed_gb:
        detail += (
            f". It needs {weights.needed_gb:.1f} GB, and {cache_folder()} has {free:.2f} GB free."
        )
        return Check.failed(subject, detail, "Make room, or choose a hosted model.")
    return Check.warning(subject, f"{detail}.", _FETCH_NOW)


async def check_credentials(connection: Connection) -> AsyncIterator[Check]:
    for found in await connection.check():
        if found.ok:
            yield Check.passed(found.subject, found.detail)
        else:
            yield Check.failed(found.subject, found.detail, found.fix)


async def check_community(
    database: Database, platform: Platform, row: CommunitySettings
) -> AsyncIterator[Check]:
    subject, community = name_of(row), row.community
    if row.review_channel_id is None:
        yield Check.warning(subject, "It has no review channel, so nothing is watched.", _SET_UP)
        return
    review = await platform.channel(community, row.review_channel_id)
    yield _check_review(subject, row.review_channel_id, review)

    watched = [
        each for each in await database.read(communities.channels, community) if each.watched
    ]
    readable, policy = 0, await database.read(communities.policy_for, community)
    for each in watched:
        channel = await platform.channel(community, each.channel_id)
        if fault := _watch_fault(subject, each, channel):
            yield fault
            continue
        readable += 1
        if policy.actions and (
            lacking := await missing_powers(platform, community, each.channel_id)
        ):
            detail = f"In {label_of(each.channel_id, channel)}, the bot cannot {lacking}."
            yield Check.warning(
                subject, detail, "Invite it again by the link for actions in docs/discord.md."
            )
    if policy.actions and Power.DELETE not in platform.powers:
        detail = "Actions are on, but moderators cannot delete a post from its card."
        yield Check.warning(subject, detail, "Set POLQUAD_SLACK_ADMIN_TOKEN: see docs/slack.md.")
    if readable:
        yield Check.passed(subject, f"Watched channels that can be read: {readable}.")
    elif not watched:
        yield Check.warning(subject, "No channel is watched.", _SET_UP)


def _check_review(subject: str, channel_id: str, channel: Channel | None) -> Check:
    name = f"The review channel {label_of(channel_id, channel)}"
    another = "choose a private channel of your own with /polquad setup."
    if channel is None:
        detail = f"{name} is deleted, or hidden from the bot."
        return Check.failed(subject, detail, f"Add the bot to it, or {another}")
    if not channel.bot_can_post:
        fix = "Add the bot to it, and let it send messages, embed links and read the history."
        return Check.failed(subject, f"{name} does not let the bot post.", fix)
    if channel.is_external or not channel.is_private:
        who = "another organisation" if channel.is_external else "every member"
        return Check.failed(subject, f"{name} is open to {who}.", f"Close it, or {another}")
    return Check.passed(subject, f"{name} is private and takes cards.")


def _watch_fault(subject: str, row: ChannelSettings, channel: Channel | None) -> Check | None:
    name = f"The watched channel {label_of(row.channel_id, channel)}"
    if channel is None or not channel.bot_can_read:
        fix = "Add the bot to it or let it view it, or drop it with /polquad setup."
        return Check.failed(subject, f"{name} is deleted, or closed to the bot.", fix)
    if channel.is_external and not row.shared_allowed:
        detail = f"{name} is now shared with another organisation, and is off."
        return Check.warning(subject, detail, _SET_UP)
    return None
