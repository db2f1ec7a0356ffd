"""Runs every check. One that fails costs only those that cannot do without it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from importlib import import_module

from bot.checkup import machine, models, platforms
from bot.checkup.check import Check, Verdict
from bot.connections import connections_for
from bot.databases import inspect_database
from bot.model_choice import choices
from bot.settings import Fault, Settings, variable_name
from storage.database import FILENAME, Database

# The libraries retry for minutes when a service is down.
PATIENCE_SECONDS = 90.0
_NETWORK_FIX = "Check the network and the service's status, then try again."
_INIT = "Run `polquad init`."
_TOKENS = {"Discord": ("discord_token",), "Slack": ("slack_bot_token", "slack_app_token")}
# How the names of the settings that each part relies on begin.
_RELIES_ON = {
    "Disk": ("home",),
    "Database": ("home", "database_url", "encryption_key", "previous_encryption_key"),
    "Discord": ("discord_token", "discord_api_url"),
    "Slack": ("slack_",),
    "Screen": ("screen_file",),
    "Model": ("model", "api_base", "fallback_"),
}


class Examination:
    def __init__(self, settings: Settings, faults: Sequence[Fault]) -> None:
        self._settings = settings
        self._faults = faults
        self._stack = AsyncExitStack()
        self._database: Database | None = None

    async def checks(self) -> AsyncGenerator[Check]:
        settings = self._settings
        for check in machine.check_settings_files(settings):
            yield check
        served = [name for name, own in _TOKENS.items() if any(getattr(settings, t) for t in own)]
        if not served:
            fix = f"{_INIT} Scanning files needs no platform."
            yield Check.failed("Platforms", "There is no Discord or Slack token.", fix)
        parts: list[tuple[str, Callable[[], AsyncIterator[Check]], str]] = [
            ("Disk", self._disk, "Check POLQUAD_HOME and its permissions."),
            ("Database", self._open_database, "Correct that, or restore it from a backup."),
            *((name, partial(self._platform, name), _INIT) for name in served),
            ("Screen", partial(models.check_screen, settings), models.SCREEN_FIX),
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
        return any(name is None or name.startswith(_RELIES_ON[subject]) for name in names)

    async def _disk(self) -> AsyncIterator[Check]:
        yield machine.check_disk(self._settings.home)

    async def _open_database(self) -> AsyncIterator[Check]:
        found = self._stack.enter_context(inspect_database(self._settings))
        self._database = found.database
        place = "PostgreSQL" if self._settings.database_url else self._settings.home / FILENAME
        if found.database:
            yield Check.passed("Database", f"{place} opens, and is up to date.")
        elif found.exists:
            detail = f"{place} is from an older release, so its communities were not checked."
            yield Check.warning("Database", detail, "Back it up. `polquad run` upgrades it.")
        else:
            yield Check.passed("Database", f"{place} is new: the first start sets it up.")

    async def _platform(self, name: str) -> AsyncIterator[Check]:
        # Each alone, so that half of Slack's tokens do not keep Discord from being checked.
        others = {t: None for other, tokens in _TOKENS.items() if other != name for t in tokens}
        [connection] = connections_for(self._settings.model_copy(update=others))
        self._stack.push_async_callback(connection.close)
        verdicts = []
        async for check in _guarded(name, platforms.check_credentials(connection), _NETWORK_FIX):
            verdicts.append(check.verdict)
            yield check
        # The first finding is about the token, without which no channel can be looked up.
        if self._database is None or verdicts[0] is not Verdict.OK:
            return
        rows = await self._database.read(platforms.communities_on, connection.platform.name)
        if not rows:
            fix = "Start `polquad run`, then have an admin run /polquad setup."
            yield Check.warning(name, "No community is set up yet.", fix)
        for row in rows:
            checks = platforms.check_community(self._database, connection.platform, row)
            async for check in _guarded(platforms.name_of(row), checks, _NETWORK_FIX):
                yield check

    async def _models(self) -> AsyncIterator[Check]:
        for choice in choices(self._settings):
            if not choice.is_local:
                # On a busy machine, loading litellm would use up the provider's time.
                import_module("adapters.models.hosted")
            setting = variable_name("fallback_model" if choice.is_fallback else "model")
            fix = f"Check {setting}, its key and its server."
            checks = models.check_model(choice, self._settings)
            async for check in _guarded(models.subject_of(choice), checks, fix):
                yield check


async def _guarded(subject: str, checks: AsyncIterator[Check], fix: str) -> AsyncIterator[Check]:
    try:
        while check := await asyncio.wait_for(anext(checks, None), PATIENCE_SECONDS):
            yield check
    except TimeoutError:
        yield Check.failed(subject, f"There was no answer in {PATIENCE_SECONDS:g} s.", _NETWORK_FIX)
    except Exception as error:
        yield Check.of_error(subject, error, fix)
