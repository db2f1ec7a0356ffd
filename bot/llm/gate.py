"""The gate that a model's calls pass: members first, then each community in turn."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum

from core.chat.message import Community
from core.errors import ProviderError

# A rewrite that has begun holds a place in its queue, so it must end under any flood of scoring.
MOST_TURNS_PASSED_OVER = 32

_Turn = asyncio.Future[None]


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


class _Line:
    """One community's waiting calls, most urgent first."""

    def __init__(self) -> None:
        self.turns: dict[Priority, deque[_Turn]] = {}
        self._passed_over = 0

    def take(self) -> _Turn:
        priority = min(self.turns)
        if self._passed_over >= MOST_TURNS_PASSED_OVER:
            priority = max(self.turns)
        self._passed_over = 0 if priority == max(self.turns) else self._passed_over + 1
        turn = self.turns[priority].popleft()
        if not self.turns[priority]:
            del self.turns[priority]
        return turn


class _RoundRobin:
    """Communities take one call each, in turn, however many each has waiting."""

    def __init__(self) -> None:
        self._lines: dict[Community | None, _Line] = {}

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, work: _Work, turn: _Turn) -> None:
        line = self._lines.setdefault(work.community, _Line())
        line.turns.setdefault(work.priority, deque()).append(turn)

    def take(self) -> _Turn:
        community = next(iter(self._lines))
        line = self._lines.pop(community)
        turn = line.take()
        if line.turns:
            self._lines[community] = line
        return turn


class PriorityGate:
    """Admits `width` calls at once. It can be shut, but never to interactive work."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._free = width
        self._interactive = _RoundRobin()
        self._automatic = _RoundRobin()
        self._is_held = False
        self._refusal: str | None = None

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
    async def call(self) -> AsyncIterator[None]:
        work = _current_work.get() or _Work(Priority.SCORING)
        # Interactive work keeps its slot between calls, or a long automatic call would slip into
        # every gap. It takes it only at its first call, by when it can wait on no other work.
        keeps_slot = work.priority is Priority.INTERACTIVE
        if keeps_slot:
            async with work.queueing:
                if not work.has_slot:
                    await self._acquire(work, self._interactive)
                    work.has_slot = True
        else:
            await self._acquire(work, self._automatic)
        try:
            yield
        finally:
            if not keeps_slot:
                self._release()

    def hold(self) -> None:
        """Make automatic calls wait."""
        self._is_held = True

    def turn_away(self, reason: str) -> None:
        """Make automatic calls fail, so that their work can move to another model or start over."""
        self._refusal = reason
        self._admit()

    def reopen(self) -> None:
        self._is_held, self._refusal = False, None
        self._admit()

    async def _acquire(self, work: _Work, rota: _RoundRobin) -> None:
        turn: _Turn = asyncio.get_running_loop().create_future()
        rota.add(work, turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled() and turn.exception() is None:
                self._release()
            raise

    def _release(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        while self._refusal and self._automatic:
            if not (turn := self._automatic.take()).cancelled():
                turn.set_exception(ProviderError(self._refusal))
        while self._free and (self._interactive or (self._automatic and not self._is_held)):
            if not (turn := (self._interactive or self._automatic).take()).cancelled():
                self._free -= 1
                turn.set_result(None)
