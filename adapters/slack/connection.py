"""The live side: a Socket Mode connection that stays up."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential_jitter

from adapters.slack.app import build_app
from adapters.slack.clients import proxy_for, web_client
from adapters.slack.directory import Directory
from adapters.slack.errors import SlackRefusedError, core_errors
from adapters.slack.interactions import Interactions
from adapters.slack.logs import log
from adapters.slack.platform import NAME, SlackPlatform
from core.errors import InputError, PlatformError
from core.message import Community
from core.platform import Inbound, Platform

Result = TypeVar("Result")

_BOT_TOKEN_FIX = (
    "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-...) on the app's"
    " OAuth & Permissions page; install the app to the workspace first."
)
_APP_TOKEN_FIX = (
    "Set SLACK_APP_TOKEN to an app-level token (xapp-...) with the connections:write scope,"
    " from the app's Basic Information page, and turn Socket Mode on."
)
_HEALTH_CHECK_SECONDS = 30.0


class SlackConnection:
    def __init__(self, bot_token: str, app_token: str, *, api_url: str | None = None) -> None:
        self._bot_token = bot_token.strip()
        self._app_token = app_token.strip()
        self._api_url = api_url
        self._client = web_client(self._bot_token, api_url)
        self._directory = Directory(self._client)
        self._platform = SlackPlatform(self._client, self._directory)
        self._serving: asyncio.Task[None] | None = None

    @property
    def platform(self) -> Platform:
        return self._platform

    async def serve(self, inbound: Inbound) -> None:
        """Deliver events until cancelled or closed. An outage is waited out."""
        _check_shape(self._bot_token, "xoxb-", _BOT_TOKEN_FIX)
        _check_shape(self._app_token, "xapp-", _APP_TOKEN_FIX)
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
        identity = await _sign_in(self._directory.identity, _BOT_TOKEN_FIX)
        await inbound.on_presence(Community(NAME, identity.team_id), present=True)
        interactions = Interactions(inbound, self._client, self._directory)
        app = build_app(inbound, interactions, identity, web_client(None, self._api_url))
        try:
            while True:
                await self._listen(app, await _sign_in(self._socket_url, _APP_TOKEN_FIX))
                log.warning("The connection to Slack was lost. Starting a new one.")
        finally:
            await interactions.drain()

    async def _socket_url(self) -> str:
        with core_errors():
            return str((await self._client.apps_connections_open(app_token=self._app_token))["url"])

    async def _listen(self, app: AsyncApp, url: str) -> None:
        """Return once the SDK's own reconnecting has failed: it retries a dead URL for ever."""
        socket = AsyncSocketModeHandler(app, self._app_token).client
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


def _check_shape(token: str, prefix: str, fix: str) -> None:
    if not (token.startswith(prefix) and token.isascii() and token.isprintable()):
        raise InputError(f"A Slack token is missing or of the wrong kind. {fix}")


async def _sign_in(call: Callable[[], Awaitable[Result]], fix: str) -> Result:
    """Make a call that proves a token, for as long as Slack is unreachable."""

    async def attempt() -> Result:
        try:
            return await call()
        except SlackRefusedError as error:
            raise InputError(f"Slack refused a token ({error.code}). {fix}") from None
        except PlatformError as error:
            log.warning("%s Trying again.", error)
            raise

    retrying = AsyncRetrying(
        retry=retry_if_exception_type(PlatformError), wait=wait_exponential_jitter(max=60)
    )
    return await retrying(attempt)
