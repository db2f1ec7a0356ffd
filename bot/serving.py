"""`polquad run` and `polquad worker`: serve each platform that has credentials, until stopped."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import TypeVar

from bot.connections import connections_for
from bot.logs import describe
from bot.monitoring import monitoring
from bot.service import cancel_all, running_bot, running_jobs
from bot.settings import Settings
from bot.stopping import until_stopped
from bot.wiring import Toolkit, open_toolkit
from core.errors import InputError, PolquadError
from core.platform import Connection, Inbound
from storage.outage import DiskFullError, Outage

log = logging.getLogger(__name__)
T = TypeVar("T")

# The first pause. It doubles while the provider keeps failing.
PROVIDER_PAUSE_SECONDS = 2.0
RECONNECT_SECONDS = 60.0
WAIT_FOR_ROOM_SECONDS = 5.0


async def serve(settings: Settings) -> None:
    await until_stopped(_serve(settings), drain_seconds=settings.drain_seconds)


async def work(settings: Settings) -> None:
    await until_stopped(_work(settings), drain_seconds=settings.drain_seconds)


async def _serve(settings: Settings) -> None:
    async with AsyncExitStack() as stack:
        connections, toolkit = await _open(stack, settings)
        platforms = [connection.platform for connection in connections]
        screen = await toolkit.load_screen()
        inbound = await _enter_when_there_is_room(
            stack, lambda: running_bot(toolkit, screen, platforms), toolkit.database.outage
        )
        await stack.enter_async_context(monitoring(toolkit, connections))
        log.info("Serving %s with the model %s.", _names(connections), toolkit.model.name)
        preparing = asyncio.create_task(_prepare(toolkit))
        listening = [asyncio.create_task(_listen(each, inbound)) for each in connections]
        stack.push_async_callback(cancel_all, [preparing, *listening])
        await _until_hopeless(preparing, listening)


async def _work(settings: Settings) -> None:
    async with AsyncExitStack() as stack:
        connections, toolkit = await _open(stack, settings)
        await stack.enter_async_context(monitoring(toolkit, ()))
        platforms = {connection.platform.name: connection.platform for connection in connections}
        # Before it claims any job, which would wait here while another worker stood idle.
        await _prepare(toolkit)
        await _enter_when_there_is_room(
            stack, lambda: running_jobs(toolkit, platforms, role="worker"), toolkit.database.outage
        )
        log.info("Working for %s with the model %s.", _names(connections), toolkit.model.name)
        await asyncio.Event().wait()


async def _open(stack: AsyncExitStack, settings: Settings) -> tuple[list[Connection], Toolkit]:
    connections = connections_for(settings)
    # Closed last, because jobs send through them while they drain.
    for connection in connections:
        stack.push_async_callback(connection.close)
    outage = Outage()
    toolkit = await _enter_when_there_is_room(
        stack, lambda: open_toolkit(settings, pause_seconds=PROVIDER_PAUSE_SECONDS), outage
    )
    outage.end()
    return connections, toolkit


async def _enter_when_there_is_room(
    stack: AsyncExitStack, part: Callable[[], AbstractAsyncContextManager[T]], outage: Outage
) -> T:
    """To exit would only have a supervisor start us again and again."""
    while True:
        try:
            return await stack.enter_async_context(part())
        except DiskFullError as error:
            outage.report(error)
        await asyncio.sleep(WAIT_FOR_ROOM_SECONDS)


def _names(connections: Sequence[Connection]) -> str:
    return " and ".join(connection.platform.name.title() for connection in connections)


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
