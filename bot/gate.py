"""The one gate that every model call passes, most urgent first."""

import asyncio
import heapq
import itertools
import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum

from core.compass import Score
from core.errors import ProviderError
from core.models import Model, Pick, Post, Prompt
from core.usage import Meter

log = logging.getLogger(__name__)


class Priority(IntEnum):
    INTERACTIVE = 0
    SCORING = 1
    REWRITING = 2


@dataclass
class _Work:
    priority: Priority
    has_slot: bool = False
    queueing: asyncio.Lock = field(default_factory=asyncio.Lock)


_current_work: ContextVar[_Work | None] = ContextVar("current_work", default=None)


class PriorityGate:
    """Admits `width` calls at once. A provider's fault stops automatic calls for a while."""

    def __init__(self, width: int, *, pause_seconds: float = 0) -> None:
        self.width = width
        self._free = width
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._pause_seconds = pause_seconds
        self._pause: asyncio.TimerHandle | None = None

    @contextmanager
    def work(self, priority: Priority) -> Iterator[None]:
        """Give this priority to the calls made inside."""
        work = _Work(priority)
        token = _current_work.set(work)
        try:
            yield
        finally:
            _current_work.reset(token)
            if work.has_slot:
                self._release()

    @asynccontextmanager
    async def call(self) -> AsyncIterator[None]:
        work = _current_work.get() or _Work(Priority.SCORING)
        # Interactive work keeps its slot between calls, or a long automatic call would slip into
        # every gap. It takes it only at its first call, by when it can wait on no other work.
        keeps_slot = work.priority is Priority.INTERACTIVE
        if keeps_slot:
            async with work.queueing:
                if not work.has_slot:
                    await self._acquire(work.priority)
                    work.has_slot = True
        else:
            await self._acquire(work.priority)
        try:
            yield
        except ProviderError as error:
            self._start_pause(error)
            raise
        finally:
            if not keeps_slot:
                self._release()

    async def _acquire(self, priority: Priority) -> None:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), turn))
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._release()
            raise

    def _release(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        while self._free and self._waiting:
            priority, _, turn = self._waiting[0]
            if self._pause and priority is not Priority.INTERACTIVE:
                return
            heapq.heappop(self._waiting)
            if not turn.cancelled():
                self._free -= 1
                turn.set_result(None)

    def _start_pause(self, error: ProviderError) -> None:
        if self._pause_seconds and not self._pause:
            log.warning("%s Automatic work pauses for %g s.", error, self._pause_seconds)
            loop = asyncio.get_running_loop()
            self._pause = loop.call_later(self._pause_seconds, self._end_pause)

    def _end_pause(self) -> None:
        self._pause = None
        self._admit()


class GatedModel:
    """A `Model` whose calls wait their turn."""

    def __init__(self, model: Model, gate: PriorityGate) -> None:
        self._model = model
        self._gate = gate

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def prompt_version(self) -> str:
        return self._model.prompt_version

    @property
    def deterministic(self) -> bool:
        return self._model.deterministic

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        async with self._gate.call():
            return await self._model.score(posts, meter)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        async with self._gate.call():
            return await self._model.write(prompts, meter)

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        async with self._gate.call():
            return await self._model.choose(prompts, options, meter)

    async def close(self) -> None:
        await self._model.close()
