"""Pauses a model after a fault, and finds out by probing whose fault it was and when it is over."""

import logging
from asyncio import Event, sleep
from collections.abc import Awaitable, Callable

from bot.background import Background
from bot.llm.gate import PriorityGate
from bot.logs import describe
from core.errors import BudgetError, ModelError, ProviderError, StorageError

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 60.0
# A provider that asks for a longer wait than this is treated as out from the start.
LONGEST_BLIP_SECONDS = 30.0


def is_providers_own(error: ModelError) -> bool:
    return isinstance(error, ProviderError) and not error.may_be_the_text


class Breaker:
    """The probe asks about a harmless text of ours. `on_news` is called after each one."""

    def __init__(
        self,
        name: str,
        gate: PriorityGate,
        probe: Callable[[], Awaitable[object]],
        on_news: Callable[[], None],
        *,
        first_pause_seconds: float,
    ) -> None:
        self._name = name
        self._gate = gate
        self._probe = probe
        self._on_news = on_news
        self._first_pause_seconds = first_pause_seconds
        self._checks = Background()
        self._is_checking = False
        self._verdict = Event()
        self._verdict.set()
        self._is_vouched_for = True
        # Why the model is out, from the first probe that fails until one passes.
        self.outage: str | None = None

    def suspect(self, error: ModelError) -> None:
        """Hold automatic calls until a probe has passed."""
        self._gate.hold(self)
        if self._is_checking:
            return
        pause = 0.0
        if is_providers_own(error):
            pause = max(self._first_pause_seconds, _asked_for(error))
            log.warning("%s Its automatic work pauses for %.3g s.", error, pause)
        if _asked_for(error) > LONGEST_BLIP_SECONDS:
            self._declare_outage(error)
        self._start_checking(pause)

    def verify(self) -> None:
        """Probe now, unless that is in hand already."""
        if not self._is_checking:
            self._start_checking(0)

    async def is_well(self) -> bool:
        """After a fault: whether the model went straight on to answer the probe."""
        await self._verdict.wait()
        return self._is_vouched_for

    async def close(self) -> None:
        await self._checks.close()

    def _start_checking(self, pause: float) -> None:
        self._is_vouched_for = False
        if not pause:
            self._verdict.clear()
        self._is_checking = True
        self._checks.start(self._check(pause))

    async def _check(self, pause: float) -> None:
        backoff = self._first_pause_seconds * (2 if pause else 1)
        while True:
            await sleep(pause)
            pause = min(backoff, max(LONGEST_PAUSE_SECONDS, self._first_pause_seconds))
            backoff = 2 * pause
            try:
                await self._probe()
            except (BudgetError, StorageError):
                # The probe was never sent, so it says nothing about the model.
                if not self.outage:
                    break
            except Exception as error:
                pause = max(pause, _asked_for(error))
                self._declare_outage(error)
                self._verdict.set()
            else:
                if self.outage:
                    log.info("%s answers again.", self._name)
                self.outage, self._is_vouched_for = None, True
                self._on_news()
                break
        self._is_checking = False
        self._verdict.set()
        self._gate.reopen(self)

    def _declare_outage(self, error: Exception) -> None:
        reason = describe(error)
        if self._name not in reason:
            reason = f"{self._name} gives no usable answer. {reason}"
        if reason != self.outage:
            log.warning("%s Its automatic work pauses until it answers a probe.", reason)
        self.outage = reason
        self._gate.turn_away(self, reason)
        self._on_news()


def _asked_for(error: Exception) -> float:
    return error.retry_after_seconds if isinstance(error, ProviderError) else 0.0
