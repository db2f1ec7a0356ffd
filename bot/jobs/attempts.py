"""Runs one piece of model work: on one model, at its priority, and with its failure sorted."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.llm.breaker import is_providers_own
from bot.llm.gate import Priority
from bot.llm.models import Deployment
from bot.logs import describe
from bot.runtime import Runtime
from core.chat.message import Community
from core.errors import (
    BudgetError,
    InputError,
    ModelError,
    NotInstalledError,
    ProviderError,
    StorageError,
)
from core.scoring.trained_calculator import TrainedCalculator
from core.usage import Meter, Usage
from storage.columns import DAMAGED

log = logging.getLogger(__name__)
T = TypeVar("T")

# Each has been retried already. One alone may be a text that always times out.
FAULTS_IN_AN_OUTAGE = 3


class SuspectTextError(ProviderError):
    """The provider failed on this text, and then answered the probe."""


@dataclass(frozen=True)
class Tried(Generic[T]):
    """Has a value or a failure."""

    # That of the model which did the work.
    calculator: TrainedCalculator
    usage: Usage
    value: T | None = None
    failure: str | None = None
    # The failure says nothing of the text.
    is_outage: bool = False


class ModelWork:
    """With `waits_for_provider`, a provider's fault is raised, and the row stays unfinished.

    So is a fault that only this text draws, unless it `is_last_chance`. A spent budget always is.
    """

    def __init__(
        self, runtime: Runtime, *, waits_for_provider: bool, is_last_chance: bool = False
    ) -> None:
        self.runtime = runtime
        self._waits_for_provider = waits_for_provider
        self._is_last_chance = is_last_chance
        # Apart for each kind of work, or cached scores would hide failing rewrites.
        self._faults_in_a_row: Counter[Priority] = Counter()
        # For work that does not wait: the provider's fault, once it keeps coming.
        self.outage: str | None = None
        self._probing = asyncio.Lock()

    async def attempt(
        self,
        community: Community,
        priority: Priority,
        work: Callable[[Deployment, Meter], Awaitable[T]],
        *,
        text: str = "",
    ) -> Tried[T]:
        """`text` is the stored text that the work is on."""
        chosen, meter = self.runtime.models.current, Meter()
        if text == DAMAGED:
            return Tried(chosen.calculator, meter.total, failure="Its stored text is damaged.")
        # Nothing more is paid for until the probe has answered.
        async with self._probing:
            if self.outage:
                return Tried(chosen.calculator, meter.total, failure=self.outage, is_outage=True)
        try:
            with chosen.gate.work(priority, community):
                value = await work(chosen, meter)
        except NotInstalledError as error:
            if chosen is not self.runtime.models.main:
                raise ProviderError(str(error)) from None
            # A scan can be run again once it is there. A live post must not wait for that.
            is_outage = not self._waits_for_provider
            return Tried(chosen.calculator, meter.total, failure=str(error), is_outage=is_outage)
        except (InputError, StorageError, BudgetError):
            raise
        except ModelError as error:
            if self._waits_for_provider:
                await self._raise_unless_final(chosen, error)
            else:
                await self._count_fault(chosen, priority, error)
            is_outage = is_providers_own(error) or bool(self.outage)
            return Tried(chosen.calculator, meter.total, failure=str(error), is_outage=is_outage)
        except Exception as error:
            # Left unfinished, a text that trips a bug would be paid for at every sweep.
            log.exception("Model work failed unexpectedly.")
            return Tried(chosen.calculator, meter.total, failure=describe(error))
        self._faults_in_a_row[priority] = 0
        return Tried(chosen.calculator, meter.total, value)

    async def _count_fault(self, chosen: Deployment, priority: Priority, error: ModelError) -> None:
        """A run of faults is an outage, unless the model goes on to answer a harmless text."""
        self._faults_in_a_row[priority] += 1
        if self._faults_in_a_row[priority] < FAULTS_IN_AN_OUTAGE or self.outage:
            return
        if is_providers_own(error):
            self.outage = str(error)
            return
        self._faults_in_a_row[priority] = 0
        try:
            async with self._probing:
                await chosen.model.probe(by_writing=priority is not Priority.SCORING)
        except ModelError:
            self.outage = str(error)

    async def _raise_unless_final(self, chosen: Deployment, error: ModelError) -> None:
        if is_providers_own(error):
            raise error
        # A model that refuses or garbles even the probe is out, and no text is to blame.
        if (breaker := chosen.model.breaker) and not await breaker.is_well():
            raise ProviderError(str(error))
        if isinstance(error, ProviderError) and not self._is_last_chance:
            raise SuspectTextError(str(error))
