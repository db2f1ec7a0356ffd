"""The live side: a Socket Mode connection that stays up."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from tenacity import wait_exponential_jitter

from adapters.failures import through_outages
from adapters.proxy import proxy_for
from adapters.slack import tokens
from adapters.slack.app import build_app
from adapters.slack.clients import SlackClient, WebClient
from adapters.slack.directory import Directory
from adapters.slack.errors import SlackRefusedError
from adapters.slack.interactions import Interactions
from adapters.slack.logs import log
from adapters.slack.platform import NAME, SlackPlatform
from adapters.slack.rehearsal import SlackRehearsal
from adapters.slack.text import Json
from core.chat.message import Community
from core.chat.platform import Connection, Finding, Inbound
from core.errors import InputError

Result = TypeVar("Result")

_HEALTH_CHECK_SECONDS = 10.0


class SlackConnection(Connection):
    def __init__(
        self,
        bot_token: str,
        app_token: str,
        *,
        api_url: str | None = None,
        admin_token: str | None = None,
    ) -> None:
        self._bot_token = bot_token.strip()
        self._app_token = app_token.strip()
        self._admin_token = admin_token and admin_token.strip()
        self._client = SlackClient(self._bot_token, api_url)
        self._directory = Directory(self._client)
        self.platform = SlackPlatform(self._client, self._directory, self._admin_token)
        self.rehearsal = SlackRehearsal(self._client, self.platform, self._admin_token)
        self._serving: asyncio.Task[None] | None = None
        self._socket: SocketModeClient | None = None

    @property
    def connected(self) -> bool:
        if self._socket is None or self._socket.closed or self._socket.stale:
            return False
        return self._socket.current_session is not None and not self._socket.current_session.closed

    async def check(self) -> list[Finding]:
        return await tokens.check_tokens(self._client, self._app_token, self._admin_token)

    async def serve(self, inbound: Inbound) -> None:
        """Deliver events until cancelled or closed. An outage is waited out."""
        for kind, token in ((tokens.BOT, self._bot_token), (tokens.APP, self._app_token)):
            if not kind.fits(token):
                raise InputError(f"{tokens.WRONG_KIND} {kind.fix}")
        # A task of its own, so that `close` can end it without cancelling the caller.
        serving = self._serving = asyncio.create_task(self._serve(inbound))
        try:
            await asyncio.wait([serving])
        finally:
            await self.close()
        if not serving.cancelled():
            serving.result()

    async def close(self) -> None:
        if self._serving is not None:
            # A second cancellation would cut the clean-up short.
            if not self._serving.cancelling():
                self._serving.cancel()
            await asyncio.wait([self._serving])

    async def _serve(self, inbound: Inbound) -> None:
        identity = await _sign_in(self._directory.identity, tokens.BOT.fix)
        community = Community(NAME, identity.team_id)
        await inbound.on_presence(community, present=True)
        interactions = Interactions(inbound, self._client, self._directory)
        bolt_client = WebClient(None, self._client.base_url)
        app = build_app(inbound, interactions, self._directory, identity.team_id, bolt_client)
        open_socket = partial(self._client.apps_connections_open, app_token=self._app_token)
        try:
            while True:
                opened = await _sign_in(open_socket, tokens.APP.fix)
                await self._listen(app, community, opened["url"])
                log.warning("The connection to Slack was lost. Starting a new one.")
        finally:
            await interactions.drain()

    async def _listen(self, app: AsyncApp, community: Community, url: str) -> None:
        """Return once the SDK's own reconnecting has failed: it retries a dead URL for ever."""

        async def note_new_socket(_: object, message: Json, raw: str | None) -> None:
            # Each socket opens with this, and none replays what the last one missed.
            if message.get("type") == "hello":
                self.platform.listening[community] = datetime.now(UTC)

        socket = self._socket = AsyncSocketModeHandler(app, self._app_token).client
        socket.message_listeners.append(note_new_socket)
        socket.wss_uri, socket.proxy = url, proxy_for(url)
        connecting = asyncio.create_task(socket.connect())  # type: ignore[no-untyped-call]
        try:
            failed_checks = 0
            while failed_checks < 2:
                await asyncio.sleep(_HEALTH_CHECK_SECONDS)
                failed_checks = 0 if await socket.is_connected() else failed_checks + 1
        finally:
            connecting.cancel()
            await socket.close()  # type: ignore[no-untyped-call]


async def _sign_in(call: Callable[[], Awaitable[Result]], fix: str) -> Result:
    """Make a call that proves a token, for as long as Slack is unreachable."""

    async def attempt() -> Result:
        try:
            return await call()
        except SlackRefusedError as error:
            raise InputError(f"{tokens.REFUSED.format(code=error.code)} {fix}") from None

    return await through_outages(log, wait_exponential_jitter(max=60))(attempt)
