"""Opens the database and runs transactions off the event loop."""

import asyncio
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from copy import copy
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import URL, event, inspect
from sqlmodel import Session, col, delete

from core.chat.policy import DEFAULT_THRESHOLD
from storage.db.backend import READ, WRITE, Backend
from storage.db.encryption import NO_KEYS, Keys, keyed_hash, unlock
from storage.db.outage import Outage, our_errors
from storage.db.postgres import Postgres
from storage.db.sqlite import Sqlite
from storage.migrations import migrate, revisions
from storage.tables import Secret, Versioned

FILENAME = "polquad.db"
_PROBE = "room_probe"
_PROBE_BYTES = 128 * 1024

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Session, P], T]
Fence = Callable[[Session], None]

_FENCES: ContextVar[Sequence[Fence]] = ContextVar("fences", default=())


class Database:
    def __init__(self, backend: Backend, threshold: float, hash_key: bytes) -> None:
        self._backend = backend
        self._threshold = threshold
        self._hash_key = hash_key
        # There is one writer at a time, so more threads would only wait for each other.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="database")
        self._reader = self._thread
        self._signals = ThreadPoolExecutor(1, thread_name_prefix="heartbeat")
        self.outage = Outage()
        # Told of the cases and notices that each write has changed, to queue what is now due.
        self.on_change: Callable[[Sequence[Versioned]], None] = lambda _: None

    @classmethod
    def open(
        cls,
        home: Path,
        *,
        url: str | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        keys: Keys = NO_KEYS,
    ) -> Self:
        """Create or upgrade it, at `url` or else in `home`. Communities inherit `threshold`."""
        backend: Backend = Postgres(url) if url else Sqlite(home / FILENAME)
        try:
            with backend.explaining(), backend.opening():
                revision = backend.revision()
                if revision != revisions()[-1]:
                    if revision:
                        # An earlier release would go on using the tables as it knew them.
                        backend.require_sole_use("This release has to upgrade the tables")
                    migrate(backend.engine)
                hash_key = unlock(backend, keys)
        except BaseException:
            backend.close()
            raise
        return cls(backend, threshold, hash_key)

    @property
    def is_shared(self) -> bool:
        """Whether several bots and workers may be using it."""
        return isinstance(self._backend, Postgres)

    @property
    def url(self) -> URL:
        return self._backend.engine.url

    async def read(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` on one snapshot."""
        return await self._transact(self._reader, READ, lambda it: work(it, *args, **kwargs))

    async def write(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` in one transaction that holds every process's write lock from its start."""
        fences = tuple(_FENCES.get())
        changed: list[Versioned] = []

        def checked(session: Session) -> T:
            for fence in fences:
                fence(session)
            session.info["changed"] = changed
            return work(session, *args, **kwargs)

        result = await self._transact(self._thread, WRITE, checked)
        if changed:
            self.on_change(changed)
        return result

    async def signal(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run one statement that must wait neither for other work nor for the write lock."""
        return await self._transact(self._signals, None, lambda it: work(it, *args, **kwargs))

    @contextmanager
    def reading_apart(self) -> Iterator[Self]:
        """The same database, whose reads take no turn from this one's work."""
        apart = copy(self)
        apart.on_change = lambda rows: self.on_change(rows)
        with ThreadPoolExecutor(1, thread_name_prefix="reader") as apart._reader:
            yield apart

    def digest(self, *texts: str | None) -> str:
        """A keyed hash, which cannot be matched against another installation's."""
        return keyed_hash(self._hash_key, *texts)

    async def probe(self) -> None:
        """Raise unless there is room for some work. A small write can fit on a full disk."""
        filler = Secret(name=_PROBE, value=secrets.token_hex(_PROBE_BYTES // 2))
        await self.write(lambda session: session.merge(filler))
        await self.write(lambda s: s.exec(delete(Secret).where(col(Secret.name) == _PROBE)))

    async def flush_log(self) -> None:
        """Empty the WAL file, where deleted text would otherwise linger."""
        await _off_loop(self._thread, self._backend.flush_log)

    async def rebuild(self) -> None:
        await _off_loop(self._thread, self._backend.rebuild)

    def close(self) -> None:
        self._thread.shutdown()
        self._signals.shutdown()
        self._backend.close()

    async def _transact(self, thread: Executor, begin: str | None, work: Work[[], T]) -> T:
        def transact() -> T:
            engine = self._backend.engine.execution_options(begin=begin)
            info = {"threshold": self._threshold, "digest": self.digest}
            with Session(engine, expire_on_commit=False, info=info) as session, session.begin():
                return work(session)

        return await _off_loop(thread, transact)


async def _off_loop(thread: Executor, call: Callable[[], T]) -> T:
    with our_errors():
        return await asyncio.get_running_loop().run_in_executor(thread, call)


@event.listens_for(Session, "before_flush")
def _raise_versions(session: Session, *_: object) -> None:
    """Every change to a case or a notice passes here, so none can miss its card."""
    for row in (*session.new, *session.dirty):
        if isinstance(row, Versioned):
            state = inspect(row, raiseerr=True)
            touched = set(state.attrs.keys()) - state.unmodified - row.UNSHOWN
            if any(state.attrs[name].history.has_changes() for name in touched):
                row.version += 1
                session.info.setdefault("changed", []).append(row)


@contextmanager
def fenced(*checks: Fence) -> Iterator[None]:
    """Begin each write in this block with these checks and no others. One raises to stop it."""
    fences = list(checks)
    token = _FENCES.set(fences)
    try:
        yield
    finally:
        # A task that was started in the block may outlive it.
        fences.clear()
        _FENCES.reset(token)


def unfenced() -> AbstractContextManager[None]:
    """For recording what has happened outside, which is so whoever holds the job by now."""
    return fenced()


def digest_in(session: Session) -> Callable[[str], str]:
    digest: Callable[[str], str] = session.info["digest"]
    return digest


def operator_threshold(session: Session) -> float:
    return float(session.info["threshold"])
