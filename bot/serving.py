"""`polquad run`: serves each platform that has credentials, until told to stop."""

import asyncio
import logging
import signal
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from bot.logs import describe
from bot.service import cancel_all, running_bot
from bot.settings import Settings
from bot.wiring import Toolkit, open_toolkit
from core.errors import InputError, PolquadError
from core.platform import Connection, Inbound

log = logging.getLogger(__name__)

PROVIDER_PAUSE_SECONDS = 30.0
RECONNECT_SECONDS = 60.0


async def serve(settings: Settings) -> None:
    serving = asyncio.create_task(_serve(settings))

    def stop() -> None:
        # A second cancellation would cut the clean-up short.
        if not serving.cancelling():
            log.info("Stopping.")
            serving.cancel()

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        # Windows has no such handlers; Ctrl-C cancels the task there anyway.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(stop_signal, stop)
    with suppress(asyncio.CancelledError):
        await serving


async def _serve(settings: Settings) -> None:
    async with AsyncExitStack() as stack:
        connections = _connections(settings)
        for connection in connections:
            stack.push_async_callback(connection.close)
        toolkit = await stack.enter_async_context(
            open_toolkit(settings, pause_seconds=PROVIDER_PAUSE_SECONDS)
        )
        platforms = [connection.platform for connection in connections]
        inbound = await stack.enter_async_context(
            running_bot(toolkit, await toolkit.load_screen(), platforms)
        )
        names = " and ".join(platform.name.title() for platform in platforms)
        log.info("Serving %s with the model %s.", names, toolkit.model.name)
        preparing = asyncio.create_task(_prepare(toolkit))
        listening = [asyncio.create_task(_listen(each, inbound)) for each in connections]
        stack.push_async_callback(cancel_all, [preparing, *listening])
        await _until_hopeless(preparing, listening)


async def _until_hopeless(
    preparing: asyncio.Task[None], listening: Sequence[asyncio.Task[None]]
) -> None:
    """Raise once the model's settings prove wrong, or every platform has turned us away."""
    running = {preparing, *listening}
    while True:
        ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        if preparing in ended:
            preparing.result()
        refusals = [describe(e) for task in ended - {preparing} if (e := task.exception())]
        if running.isdisjoint(listening):
            raise InputError(" ".join(refusals))
        for refusal in refusals:
            log.error("%s The other platform carries on.", refusal)


async def _prepare(toolkit: Toolkit) -> None:
    try:
        await toolkit.prepare()
    except InputError:
        raise
    except PolquadError as error:
        log.warning("%s The model will be tried again when there is work for it.", error)


async def _listen(connection: Connection, inbound: Inbound) -> None:
    """Ends only with the `InputError` that says why the platform refuses our set-up."""
    name = connection.platform.name.title()
    while True:
        try:
            await connection.serve(inbound)
        except InputError:
            raise
        except Exception:
            log.exception("The connection to %s failed.", name)
        log.warning("Connecting to %s again in %g s.", name, RECONNECT_SECONDS)
        await asyncio.sleep(RECONNECT_SECONDS)


def _connections(settings: Settings) -> list[Connection]:
    connections: list[Connection] = []
    bot_token, app_token = settings.slack_bot_token, settings.slack_app_token
    if bool(bot_token) != bool(app_token):
        raise InputError("Slack needs both SLACK_BOT_TOKEN and SLACK_APP_TOKEN.")
    if settings.discord_token:
        from adapters.discord.connection import DiscordConnection

        connections.append(
            DiscordConnection(
                settings.discord_token.get_secret_value(),
                api_url=settings.discord_api_url,
                gateway_url=settings.discord_gateway_url,
            )
        )
    if bot_token and app_token:
        from adapters.slack.connection import SlackConnection

        connections.append(
            SlackConnection(
                bot_token.get_secret_value(),
                app_token.get_secret_value(),
                api_url=settings.slack_api_url,
            )
        )
    if not connections:
        raise InputError(
            "There is no platform to serve. "
            "Set DISCORD_TOKEN, or SLACK_BOT_TOKEN and SLACK_APP_TOKEN."
        )
    return connections
