"""`polquad run` and `polquad worker`: serve each platform that has credentials, until stopped."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from typing import TypeVar

from bot.app.connections import connections_for
from bot.app.monitoring import monitoring
from bot.app.running import running_bot, running_jobs
from bot.background import cancel_all
from bot.console.server import serving_console
from bot.database import open_existing_database
from bot.logs import describe
from bot.runtime import Runtime, open_runtime
from bot.settings import Settings
from bot.terminal import remark, write
from core.chat.platform import Connection, Inbound
from core.errors import InputError, NotInstalledError, PolquadError
from storage.communities import sign_ins
from storage.db.outage import DiskFullError, Outage

log = logging.getLogger(__name__)
T = TypeVar("T")

# The first pause. It doubles while the provider keeps failing.
PROVIDER_PAUSE_SECONDS = 2.0
RECONNECT_SECONDS = 60.0
WAIT_FOR_ROOM_SECONDS = 5.0

SIGNALS = (signal.SIGINT, signal.SIGTERM)
# Beyond the drain. A thread that waits for a lost server would keep the process for ever.
GRACE_SECONDS = 35


async def serve_console(settings: Settings) -> None:
    """For the operator, with no platform."""
    async with open_runtime(settings) as runtime, serving_console(runtime, ()) as address:
        link = f"{address}/sign-in/{await sign_ins.new_link(runtime.database)}"
        remark("Open this link within 10 minutes. It works once. Ctrl-C stops the console.")
        write(link)
        await asyncio.Event().wait()


async def console_link(settings: Settings) -> str:
    """For the operator, into a console that is already running."""
    async with open_existing_database(settings) as database:
        return f"{settings.console_address}/sign-in/{await sign_ins.new_link(database)}"


async def serve(settings: Settings) -> None:
    async with AsyncExitStack() as stack:
        connections, runtime = await _open(stack, settings)
        platforms = [connection.platform for connection in connections]
        await runtime.load_encoder()
        inbound = await _enter_when_there_is_room(
            stack, lambda: running_bot(runtime, platforms), runtime.database.outage
        )
        await stack.enter_async_context(monitoring(runtime, connections))
        if settings.console:
            await stack.enter_async_context(serving_console(runtime, platforms))
            log.info("The console is at %s.", settings.console_address)
        log.info("Serving %s with the model %s.", _names(connections), runtime.model.name)
        preparing = asyncio.create_task(_prepare(runtime))
        listening = [asyncio.create_task(_listen(each, inbound)) for each in connections]
        stack.push_async_callback(cancel_all, [preparing, *listening])
        await _until_hopeless(preparing, listening)


async def work(settings: Settings) -> None:
    async with AsyncExitStack() as stack:
        connections, runtime = await _open(stack, settings)
        await stack.enter_async_context(monitoring(runtime, ()))
        platforms = {connection.platform.name: connection.platform for connection in connections}
        # Before it claims any job, which would wait here while another worker stood idle.
        await _prepare(runtime)
        await _enter_when_there_is_room(
            stack, lambda: running_jobs(runtime, platforms, role="worker"), runtime.database.outage
        )
        log.info("Working for %s with the model %s.", _names(connections), runtime.model.name)
        await asyncio.Event().wait()


async def _open(stack: AsyncExitStack, settings: Settings) -> tuple[list[Connection], Runtime]:
    connections = connections_for(settings)
    # Closed last, because jobs send through them while they drain.
    for connection in connections:
        stack.push_async_callback(connection.close)
    outage = Outage()
    runtime = await _enter_when_there_is_room(
        stack, lambda: open_runtime(settings, pause_seconds=PROVIDER_PAUSE_SECONDS), outage
    )
    outage.end()
    return connections, runtime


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


async def _prepare(runtime: Runtime) -> None:
    try:
        await runtime.models.prepare_rewrites()
        try:
            await runtime.prepare()
        except NotInstalledError as error:
            log.warning("%s Until then there are no framing maps or foreign rewrites.", error)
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


async def until_stopped(work: Coroutine[None, None, None], *, drain_seconds: float) -> None:
    loop, working = asyncio.get_running_loop(), asyncio.create_task(work)

    def stop() -> None:
        if working.cancelling():
            _end_at_once(signal.SIGTERM)
        for number in SIGNALS:
            loop.remove_signal_handler(number)
            # Not the loop's, which may be the very thing that is stuck.
            signal.signal(number, _end_at_once)
        log.info(
            "Stopping. Running jobs have %g s to finish; a second signal stops at once.",
            drain_seconds,
        )
        _end_within(drain_seconds + GRACE_SECONDS)
        working.cancel()

    for number in SIGNALS:
        # Windows has no such handlers; Ctrl-C cancels the task there anyway.
        with suppress(NotImplementedError):
            loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await working


def _end_at_once(number: int, _frame: object = None) -> None:
    os._exit(128 + number)


def _end_within(seconds: float) -> None:
    def give_up() -> None:
        log.error("Stopping took too long. The next start takes up what is unfinished.")
        os._exit(1)

    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), give_up)
    timer.daemon = True
    timer.start()
