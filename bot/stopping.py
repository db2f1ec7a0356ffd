"""SIGTERM and Ctrl-C. The first signal drains, and the second ends the process at once."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Coroutine
from contextlib import suppress

log = logging.getLogger(__name__)

SIGNALS = (signal.SIGINT, signal.SIGTERM)
# Beyond the drain. A thread that waits for a lost server would keep the process for ever.
GRACE_SECONDS = 35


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
