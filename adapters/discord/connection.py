"""The live connection to Discord."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

import discord
from discord.http import Route
from tenacity import wait_random_exponential

from adapters.discord import wording
from adapters.discord.client import DiscordClient
from adapters.discord.errors import log, platform_errors
from adapters.discord.library import LONGEST_WAIT, configure_library
from adapters.discord.platform import DiscordPlatform
from adapters.discord.rehearsal import DiscordRehearsal
from adapters.discord.sessions import Sessions
from adapters.failures import through_outages
from adapters.proxy import proxy_for
from core.chat.platform import Connection, Finding, Inbound
from core.errors import InputError, PlatformError

_CLOSE_REASONS = {4004: wording.BAD_TOKEN, 4010: wording.BAD_SHARDS, 4011: wording.BAD_SHARDS}
_CHECK_SECONDS = 30
_CANCEL_AGAIN_SECONDS = 2
_RECONNECT_WAIT = wait_random_exponential(min=timedelta(seconds=1), max=LONGEST_WAIT)


class _TokenRejectedError(PlatformError):
    """Work waits for a new token, as it would for the end of an outage."""


class DiscordConnection(Connection):
    """`api_url` is the whole REST base, version included. Both URLs apply to the process.

    With no `shard_ids`, this process serves every shard.
    """

    def __init__(
        self,
        token: str,
        *,
        api_url: str | None = None,
        gateway_url: str | None = None,
        shard_count: int | None = None,
        shard_ids: Sequence[int] = (),
        user_install: bool = False,
    ) -> None:
        configure_library(api_url, gateway_url)
        self._token = token.strip()
        self._user_install = user_install
        # A client of its own, so that sending works in a worker and while the gateway is down.
        self._rest = discord.Client(
            intents=discord.Intents(guilds=True), max_messages=None, proxy=proxy_for(Route.BASE)
        )
        self._logging_in = asyncio.Lock()
        self._is_logged_in = False
        self._sessions = Sessions(shard_count, shard_ids)
        self.platform = DiscordPlatform(self._rest, self._sessions, log_in=self._log_in_for_rest)
        self.rehearsal = DiscordRehearsal(self.platform)
        self._gateways: dict[int, DiscordClient] = {}
        self._is_closed = False

    @property
    def connected(self) -> bool:
        return self._sessions.are_open

    async def check(self) -> list[Finding]:
        try:
            with platform_errors():
                async with asyncio.timeout(_CHECK_SECONDS):
                    await self._log_in_for_rest()
                    return _check_application(await self._rest.application_info())
        except _TokenRejectedError:
            return [Finding(wording.TOKEN_SUBJECT, wording.REJECTED, wording.TOKEN_FIX)]
        except PlatformError as error:
            return [Finding(wording.TOKEN_SUBJECT, str(error), wording.NETWORK_FIX)]

    async def serve(self, inbound: Inbound) -> None:
        # discord.py mends a dropped connection by itself, but not one that never came up.
        shards: list[asyncio.Task[None]] = [
            asyncio.create_task(through_outages(log, _RECONNECT_WAIT)(self._listen, inbound, shard))
            for shard in self._sessions.shard_ids
        ]
        try:
            await asyncio.wait(shards, return_when=asyncio.FIRST_EXCEPTION)
        finally:
            # discord.py connects under wait_for, which can swallow a cancellation in Python 3.11.
            while running := [shard for shard in shards if shard.cancel()]:
                await asyncio.wait(running, timeout=_CANCEL_AGAIN_SECONDS)
        failures = [shard.exception() for shard in shards if not shard.cancelled()]
        if first := next(filter(None, failures), None):
            raise first

    async def close(self) -> None:
        self._is_closed = True
        for gateway in list(self._gateways.values()):
            await gateway.close()
        await self._rest.close()

    async def _listen(self, inbound: Inbound, shard_id: int) -> None:
        if self._is_closed:
            return
        client = DiscordClient(inbound, self._sessions, shard_id, user_install=self._user_install)
        async with client:
            self._gateways[shard_id] = client
            try:
                with platform_errors():
                    await self._log_in(client)
                    await client.connect()
            except discord.LoginFailure:
                raise InputError(wording.BAD_TOKEN) from None
            except discord.PrivilegedIntentsRequired:
                raise InputError(wording.MISSING_INTENT) from None
            except discord.ConnectionClosed as error:
                unexplained = wording.GATEWAY_REFUSED.format(code=error.code)
                raise InputError(_CLOSE_REASONS.get(error.code, unexplained)) from None
            except AttributeError:
                # When the first connection fails, discord.py tries to resume a missing socket.
                if client.ws:
                    raise
                raise PlatformError("Discord's gateway could not be reached.") from None

    async def _log_in(self, client: discord.Client) -> None:
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise discord.LoginFailure
        await client.login(self._token)

    async def _log_in_for_rest(self) -> None:
        async with self._logging_in:
            if self._is_closed:
                raise PlatformError("The connection to Discord is closed.")
            if self._is_logged_in:
                return
            try:
                await self._log_in(self._rest)
                self._is_logged_in = True
            except discord.LoginFailure:
                raise _TokenRejectedError(wording.BAD_TOKEN) from None
            finally:
                if not self._is_logged_in:
                    # Each login opens a session, which closes its connector with it.
                    await self._rest.http.close()
                    self._rest.http.connector = discord.utils.MISSING


def _check_application(application: discord.AppInfo) -> list[Finding]:
    findings = [Finding(wording.TOKEN_SUBJECT, f"It belongs to {application.name}.")]
    flags = application.flags
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        findings.append(Finding(wording.INTENT_SUBJECT, "Message Content is on."))
    else:
        findings.append(Finding(wording.INTENT_SUBJECT, wording.NO_INTENT, wording.INTENT_FIX))
    if application.interactions_endpoint_url:
        findings.append(Finding("Discord commands", wording.HAS_ENDPOINT, wording.ENDPOINT_FIX))
    return findings
