"""The gate that a model's calls pass: members first, then each community in turn."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum

from core.chat.message import Community
from core.errors import ProviderError

# A rewrite that has begun holds a place in its queue, so it must end under any flood of scoring.
MOST_TURNS_PASSED_OVER = 32


class Priority(IntEnum):
    INTERACTIVE = 0
    # A rewrite that a moderator asked for.
    REQUESTED = 1
    SCORING = 2
    REWRITING = 3


@dataclass
class _Work:
    priority: Priority
    community: Community | None = None
    has_slot: bool = False
    queueing: asyncio.Lock = field(default_factory=asyncio.Lock)


_current_work: ContextVar[_Work | None] = ContextVar("current_work", default=None)


def current_community() -> Community | None:
    work = _current_work.get()
    return work.community if work else None


@dataclass(frozen=True)
class _Turn:
    priority: Priority
    circuit: Hashable
    admitted: asyncio.Future[None]


@dataclass
class _Line:
    """One community's waiting calls, most urgent first."""

    turns: list[_Turn] = field(default_factory=list)
    passed_over: int = 0

    def take(self, among: list[_Turn]) -> _Turn:
        first, last = (pick(among, key=lambda turn: turn.priority) for pick in (min, max))
        turn = last if self.passed_over >= MOST_TURNS_PASSED_OVER else first
        self.passed_over = 0 if turn is last else self.passed_over + 1
        self.turns.remove(turn)
        return turn


class _RoundRobin:
    """Communities take one call each, in turn, however many each has waiting."""

    def __init__(self) -> None:
        self._lines: dict[Community | None, _Line] = {}

    def add(self, work: _Work, turn: _Turn) -> None:
        self._lines.setdefault(work.community, _Line()).turns.append(turn)

    def take(self, is_wanted: Callable[[_Turn], bool] = lambda _: True) -> _Turn | None:
        for community, line in self._lines.items():
            if wanted := list(filter(is_wanted, line.turns)):
                turn = self._lines.pop(community).take(wanted)
                if line.turns:
                    self._lines[community] = line
                return turn
        return None


class PriorityGate:
    """Admits `width` calls at once, to one model or to several that share cores.

    Each model's calls are on a circuit of their own, which can be shut, but never to interactive
    work.
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self._free = width
        self._interactive = _RoundRobin()
        self._automatic = _RoundRobin()
        self._held: set[Hashable] = set()
        self._refusals: dict[Hashable, str] = {}

    @contextmanager
    def work(self, priority: Priority, community: Community | None = None) -> Iterator[None]:
        """Give this priority to the calls made inside, and charge them to this community."""
        work = _Work(priority, community)
        token = _current_work.set(work)
        try:
            yield
        finally:
            _current_work.reset(token)
            if work.has_slot:
                self._release()

    @asynccontextmanager
    async def call(self, circuit: Hashable = None) -> AsyncIterator[None]:
        work = _current_work.get() or _Work(Priority.SCORING)
        # Interactive work keeps its slot between calls, or a long automatic call would slip into
        # every gap. It takes it only at its first call, by when it can wait on no other work.
        keeps_slot = work.priority is Priority.INTERACTIVE
        if keeps_slot:
            async with work.queueing:
                if not work.has_slot:
                    await self._acquire(work, circuit, self._interactive)
                    work.has_slot = True
        else:
            await self._acquire(work, circuit, self._automatic)
        try:
            yield
        finally:
            if not keeps_slot:
                self._release()

    def hold(self, circuit: Hashable) -> None:
        """Make its automatic calls wait."""
        self._held.add(circuit)

    def turn_away(self, circuit: Hashable, reason: str) -> None:
        """Make its automatic calls fail, so that their work can change model or start over."""
        self._refusals[circuit] = reason
        self._admit()

    def reopen(self, circuit: Hashable) -> None:
        self._held.discard(circuit)
        self._refusals.pop(circuit, None)
        self._admit()

    async def _acquire(self, work: _Work, circuit: Hashable, rota: _RoundRobin) -> None:
        admitted = asyncio.get_running_loop().create_future()
        rota.add(work, _Turn(work.priority, circuit, admitted))
        self._admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if not admitted.cancelled() and admitted.exception() is None:
                self._release()
            raise

    def _release(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        refusals = self._refusals
        while refusals and (turn := self._automatic.take(lambda turn: turn.circuit in refusals)):
            if not turn.admitted.cancelled():
                turn.admitted.set_exception(ProviderError(refusals[turn.circuit]))
        while self._free and (turn := self._next()):
            if not turn.admitted.cancelled():
                self._free -= 1
                turn.admitted.set_result(None)

    def _next(self) -> _Turn | None:
        return self._interactive.take() or self._automatic.take(
            lambda turn: turn.circuit not in self._held
        )
