"""The checks behind `polquad doctor`. Only the live ones change or download anything."""

import asyncio
import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

from adapters.models.calculator.reader import EncoderReader
from adapters.models.local.catalogue import DEFAULT, EDITOR, Weights, cache_folder, has_editor
from bot.app import live_checks
from bot.app.checks import NETWORK_FIX, Checks, Verdict, split_advice
from bot.app.connections import connections_for
from bot.chat.moderating import missing_powers
from bot.database import inspect_database
from bot.llm.providers import ModelChoice, configured_models, price_remark, try_model
from bot.settings import Settings, variable_name
from bot.settings_loading import ENV_FILE, TOML_FILE, Fault, unknown_variables
from bot.terminal import write
from core.chat.platform import Channel, Finding, Platform, Power
from core.errors import NotInstalledError
from core.scoring.trained_calculator import CalculatorMode
from storage import communities
from storage.admin import damage
from storage.db.database import FILENAME, Database
from storage.tables import CommunitySettings

# The libraries retry for minutes when a service is down.
_PATIENCE_SECONDS = 90.0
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
_NOTICE = timedelta(days=90)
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
        self._settings = settings
        self._faults = faults
        self._stack = AsyncExitStack()
        self._database: Database | None = None

    async def passes(self, *, as_json: bool) -> bool:
        """Prints each result as it is found."""
        settings, checks = self._settings, Checks("Settings", as_json)
        _check_settings(checks, settings, self._faults)
        served = [name for name, own in _TOKENS.items() if any(getattr(settings, t) for t in own)]
        if not served:
            fix = f"{_INIT} Scanning files needs no platform."
            checks.about("Platforms").failed("There is no Discord or Slack token.", fix)
        parts = [
            ("Disk", self._disk, "Check POLQUAD_HOME and its permissions."),
            ("Database", self._open_database, "Correct that, or restore it from a backup."),
            *((name, self._platform, _INIT) for name in served),
            ("Screen", _check_screen, "Install polquad-bot again."),
            ("Model", self._models, "Set both, or neither."),
        ]
        async with self._stack:
            for subject, part, usual_fix in parts:
                if self._is_in_doubt(subject):
                    checks.about(subject).warning("Not checked.", "Correct its settings first.")
                    continue
                async with checks.about(subject).guarded(usual_fix):
                    await part(checks.about(subject))
        if not as_json:
            write("", ", ".join(f"{verdict}: {checks.tally[verdict]}" for verdict in Verdict))
        return not checks.tally[Verdict.FAILED]

    def _is_in_doubt(self, subject: str) -> bool:
        """With a default in place of a bad URL, a key would go to the wrong server."""
        names = [fault.setting for fault in self._faults]
        return any(name is None or name.startswith(_RELIES_ON.get(subject, ())) for name in names)

    async def _disk(self, checks: Checks) -> None:
        home = self._settings.home
        folder = _nearest_existing(home)
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            detail = f"{folder} is not a folder that this user can write to."
            checks.failed(detail, "Change its permissions, or set POLQUAD_HOME.")
            return
        free = _free_gb(folder)
        detail = f"{home} has {free:.2f} GB free."
        if free >= _LITTLE_GB:
            checks.passed(detail)
        else:
            fault = checks.failed if free < _TOO_LITTLE_GB else checks.warning
            fault(detail, "Make room, or set POLQUAD_HOME to another disk.")

    async def _open_database(self, checks: Checks) -> None:
        found = self._stack.enter_context(inspect_database(self._settings))
        self._database = found.database
        place = "PostgreSQL" if self._settings.database_url else self._settings.home / FILENAME
        is_torn = await found.database.read(damage.has_damaged_pages) if found.database else False
        if is_torn:
            self._database = None
            checks.failed(f"{place} has damaged pages.", _RECOVER)
        elif found.database and (rows := await found.database.read(damage.damaged_rows)):
            more = f" and {len(rows) - _ROWS_NAMED:,} more" * (len(rows) > _ROWS_NAMED)
            detail = f"Stored text is damaged in {', '.join(rows[:_ROWS_NAMED])}{more}."
            checks.failed(detail, _AROUND_DAMAGE)
        elif found.database:
            checks.passed(f"{place} opens, is up to date, and is undamaged.")
        elif found.exists:
            detail = f"{place} is from an older release, so its communities were not checked."
            checks.warning(detail, "Back it up. `polquad run` upgrades it.")
        else:
            checks.passed(f"{place} is new: the first start sets it up.")

    async def _platform(self, checks: Checks) -> None:
        # Each alone, so that half of Slack's tokens do not keep Discord from being checked.
        others = {t: None for name, own in _TOKENS.items() if name != checks.subject for t in own}
        [connection] = connections_for(self._settings.model_copy(update=others))
        self._stack.push_async_callback(connection.close)
        findings: Sequence[Finding] = ()
        async with checks.guarded(NETWORK_FIX, _PATIENCE_SECONDS):
            findings = await connection.check()
        for found in findings:
            if found.ok:
                checks.about(found.subject).passed(found.detail)
            else:
                checks.about(found.subject).failed(found.detail, found.fix)

        is_tried_live = False
        # The first finding is about the token, without which no channel can be looked up.
        if (database := self._database) and findings and findings[0].ok:
            rows = await database.read(communities.present, [connection.platform.name])
            rows = [row for row in rows if row.community.is_in_chat]
            if not rows:
                fix = "Start `polquad run`, then have an admin run /polquad setup."
                checks.warning("No community is set up yet.", fix)
            for row in rows:
                own = checks.about(f"{row.platform.title()} {row.community_id}")
                async with own.guarded(NETWORK_FIX, _PATIENCE_SECONDS):
                    await _check_community(own, database, connection.platform, row)
                if self._is_live and row.review_channel_id:
                    is_tried_live = True
                    async with own.guarded(NETWORK_FIX, live_checks.PATIENCE_SECONDS):
                        await live_checks.check_community(own, database, connection, row)
        if self._is_live and not is_tried_live:
            fix = "They need a token that works, and a review channel chosen with /polquad setup."
            checks.failed("No live call was tried.", fix)

    async def _models(self, checks: Checks) -> None:
        seconds = live_checks.PATIENCE_SECONDS if self._is_live else _PATIENCE_SECONDS
        for choice in configured_models(self._settings):
            if not choice.is_local:
                # On a busy machine, loading litellm would use up the provider's time.
                import_module("adapters.models.hosted")
            own = checks.about("Fallback model") if choice.is_fallback else checks
            setting = variable_name("fallback_model" if choice.is_fallback else "model")
            async with own.guarded(f"Check {setting}, its key and its server.", seconds):
                await self._model(own, choice)

    async def _model(self, checks: Checks, choice: ModelChoice) -> None:
        settings, is_at_hand = self._settings, True
        if choice.is_local:
            is_at_hand = await _check_embedded(checks, choice, settings)
        else:
            # First, since it explains why an ended model does not answer.
            _check_ending(checks, choice.name)
            if not self._is_live:
                await try_model(choice, settings)
                checks.passed(f"{choice.name} scored a test sentence.")
        if self._is_live and is_at_hand:
            await live_checks.check_model(checks, choice, settings)
        if remark := price_remark(choice, settings):
            checks.about("Budget").warning(*split_advice(remark, "Set a budget in tokens."))


def _check_settings(checks: Checks, settings: Settings, faults: Sequence[Fault]) -> None:
    for fault in faults:
        checks.failed(fault.problem, "Correct it or remove it.")
    if not faults:
        checks.passed("All are valid.")
    for name, meant in unknown_variables().items():
        fix = f"Did you mean {meant}?" if meant else "Remove it."
        checks.warning(f"{name} is not a setting, and is ignored.", fix)
    if os.name == "posix":
        for file in (ENV_FILE, TOML_FILE):
            if _holds_secrets(file) and file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
                detail = f"Other users can read the secrets in {file}."
                checks.warning(detail, f"Run: chmod 600 {file}")
    if settings.discord_token and not settings.encryption_key:
        detail = "Stored posts are not encrypted, which Discord's developer terms require."
        checks.about("Encryption").warning(detail, "Run `polquad init` to add a key.")


def _holds_secrets(file: Path) -> bool:
    content = file.read_bytes().lower() if file.is_file() else b""
    return any(word in content for word in (b"_token", b"_key", b"database_url"))


def _free_gb(folder: Path) -> float:
    return shutil.disk_usage(_nearest_existing(folder)).free / 1e9


def _nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next(each for each in (path, *path.parents) if each.exists())


async def _check_screen(checks: Checks) -> None:
    await asyncio.to_thread(EncoderReader().load)
    checks.passed("The calculator's files are whole.")


def _check_ending(checks: Checks, model: str) -> None:
    from adapters.models.hosted.listing import last_day

    today, day = datetime.now(UTC).date(), last_day(model)
    if day and day <= today + _NOTICE:
        detail = f"{model} {'ended' if day < today else 'ends'} on {day}, by litellm's table."
        checks.warning(detail, "Choose a newer model: see docs/reference/models.md.")


async def _check_embedded(checks: Checks, choice: ModelChoice, settings: Settings) -> bool:
    """Whether the model that writes most rewrites is at hand."""
    own = settings.model_file
    is_editor_at_hand = has_editor(own) and _check_weights(checks, "editor", EDITOR)
    try:
        await try_model(choice, settings)
    except NotInstalledError as error:
        if not has_editor(own) or settings.calculator is CalculatorMode.MODEL:
            raise
        lack, fix = split_advice(str(error), "")
        lost = "Framing maps, and posts in a language that the editor or calculator lacks, need it."
        checks.warning(f"{lack} {lost}", fix)
        return is_editor_at_hand
    is_model_at_hand = _check_weights(checks, "language model", DEFAULT, own)
    return is_editor_at_hand if has_editor(own) else is_model_at_hand


def _check_weights(checks: Checks, name: str, weights: Weights, own: Path | None = None) -> bool:
    file = own or weights.file
    if file.is_file():
        with file.open("rb") as content:
            if content.read(4) != b"GGUF":
                fix = "Point POLQUAD_MODEL_FILE at one, or delete this one to fetch it again."
                checks.failed(f"{file} is not a GGUF file.", fix)
                return False
    if file.exists():
        checks.passed(f"The embedded {name} is at {file}.")
        return True
    detail = f"The embedded {name} ({weights.checkpoint_gb:g} GB) is not downloaded yet."
    if (free := _free_gb(cache_folder())) < weights.needed_gb:
        room = f"It needs {weights.needed_gb:.1f} GB, and {cache_folder()} has {free:.2f} GB free."
        checks.failed(f"{detail} {room}", "Make room, or choose a hosted model.")
    else:
        checks.warning(detail, "`polquad run` fetches it from huggingface.co.")
    return False


async def _check_community(
    checks: Checks, database: Database, platform: Platform, row: CommunitySettings
) -> None:
    community = row.community
    if row.review_channel_id is None:
        checks.warning("It has no review channel, so nothing is watched.", _SET_UP)
        return
    review = await platform.channel(community, row.review_channel_id)
    _check_review(checks, row.review_channel_id, review)

    watched = [it for it in await database.read(communities.channels, community) if it.watched]
    readable, policy = 0, await database.read(communities.policy_for, community)
    for each in watched:
        channel = await platform.channel(community, each.channel_id)
        label = _label(each.channel_id, channel)
        if channel is None or not channel.bot_can_read:
            fix = "Add the bot to it or let it view it, or drop it with /polquad setup."
            checks.failed(f"The watched channel {label} is deleted, or closed to the bot.", fix)
        elif channel.is_external and not each.shared_allowed:
            detail = "is now shared with another organisation, and is off."
            checks.warning(f"The watched channel {label} {detail}", _SET_UP)
        else:
            readable += 1
            if policy.actions and (
                lack := await missing_powers(platform, community, each.channel_id)
            ):
                fix = "Invite it again by the link for actions in docs/discord.md."
                checks.warning(f"In {label}, the bot cannot {lack}.", fix)
    if policy.actions and Power.DELETE not in platform.powers:
        detail = "Actions are on, but moderators cannot delete a post from its card."
        checks.warning(detail, "Set POLQUAD_SLACK_ADMIN_TOKEN: see docs/slack.md.")
    if readable:
        checks.passed(f"Watched channels that can be read: {readable}.")
    elif not watched:
        checks.warning("No channel is watched.", _SET_UP)


def _check_review(checks: Checks, channel_id: str, channel: Channel | None) -> None:
    name = f"The review channel {_label(channel_id, channel)}"
    another = "choose a private channel of your own with /polquad setup."
    if channel is None:
        detail = f"{name} is deleted, or hidden from the bot."
        checks.failed(detail, f"Add the bot to it, or {another}")
    elif not channel.bot_can_post:
        fix = "Add the bot to it, and let it send messages, embed links and read the history."
        checks.failed(f"{name} does not let the bot post.", fix)
    elif channel.is_external or not channel.is_private:
        who = "another organisation" if channel.is_external else "every member"
        checks.failed(f"{name} is open to {who}.", f"Close it, or {another}")
    else:
        checks.passed(f"{name} is private and takes cards.")


def _label(channel_id: str, channel: Channel | None) -> str:
    return f"#{channel.name}" if channel else channel_id
