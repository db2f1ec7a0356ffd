"""Runs one piece of model work: at its priority, metered, and with its failure sorted."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.gate import Priority
from bot.logs import describe
from bot.wiring import Toolkit
from core.errors import InputError, ModelError, ProviderError
from core.message import Community
from core.usage import Meter, Usage
from storage import counts
from storage.database import StorageError

log = logging.getLogger(__name__)
T = TypeVar("T")

# Each has been retried already. One alone may be a text that always times out.
FAULTS_IN_AN_OUTAGE = 3


@dataclass(frozen=True)
class Tried(Generic[T]):
    """Has a value or a failure."""

    usage: Usage
    value: T | None = None
    failure: str | None = None


class ModelWork:
    """With `waits_for_provider`, a provider's fault is raised, and the row stays unfinished."""

    def __init__(self, toolkit: Toolkit, *, waits_for_provider: bool) -> None:
        self.toolkit = toolkit
        self._waits_for_provider = waits_for_provider
        # Apart for each kind of work, or cached scores would hide failing rewrites.
        self._faults_in_a_row: Counter[Priority] = Counter()
        # For work that does not wait: the provider's fault, once it keeps coming.
        self.outage: str | None = None

    async def attempt(
        self, community: Community, priority: Priority, work: Callable[[Meter], Awaitable[T]]
    ) -> Tried[T]:
        meter = Meter()
        try:
            with self.toolkit.gate.work(priority):
                value = await work(meter)
            self._faults_in_a_row[priority] = 0
            return Tried(meter.total, value)
        except (InputError, StorageError):
            raise
        except Exception as error:
            if isinstance(error, ProviderError):
                if self._waits_for_provider:
                    raise
                self._faults_in_a_row[priority] += 1
                if self._faults_in_a_row[priority] >= FAULTS_IN_AN_OUTAGE:
                    self.outage = str(error)
            if not isinstance(error, ModelError):
                # Left unfinished, a text that trips a bug would be paid for at every sweep.
                log.exception("Model work failed unexpectedly.")
            return Tried(meter.total, failure=describe(error))
        finally:
            if meter.total.calls:
                await self.toolkit.database.write(
                    counts.add_usage, community, self.toolkit.model.name, meter.total
                )
