"""This process's place among those that share a database.

Each heartbeat renews a lease. Work under the lease is cancelled a little before the others may
take it over, so a process that stalls and wakes does not carry on where it stood.
"""

import asyncio
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from importlib.metadata import version

from sqlmodel import Session

from core.errors import PolquadError
from storage import workers
from storage.database import Database, Fence, fenced
from storage.outage import SupersededError, UnavailableError
from storage.tables.worker import WorkerRow

log = logging.getLogger(__name__)

BEATS_IN_A_SILENCE = 6
LEASE_SHARE_OF_A_SILENCE = 0.8


class Membership:
    """On SQLite a process is alone, and its lease never runs out."""

    def __init__(
        self, database: Database, role: str, platforms: Collection[str], silence_seconds: float
    ) -> None:
        self.name = f"{role}-{socket.gethostname()}-{secrets.token_hex(4)}"
        self.release = version("polquad-bot")
        self.platforms = sorted(platforms)
        self._beat_seconds = silence_seconds / BEATS_IN_A_SILENCE
        self._database = database
        self._role = role
        self._silence = timedelta(seconds=silence_seconds)
        self._id: int | None = None
        self._lease_end: float | None = None
        self._under_lease: set[asyncio.Timeout] = set()

    @property
    def has_lease(self) -> bool:
        return self._lease_end is None or asyncio.get_running_loop().time() < self._lease_end

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        if not self._database.is_shared:
            yield
            return
        await self._beat()
        beating = asyncio.create_task(self._keep_beating())
        try:
            yield
        finally:
            beating.cancel()
            await asyncio.wait([beating])
            # Failing that, the others wait for the silence.
            with suppress(PolquadError):
                await self._database.signal(workers.leave, self._id or 0)

    @asynccontextmanager
    async def lease(self, is_ours: Fence) -> AsyncIterator[None]:
        """Raises `SupersededError` when the lease ends. `is_ours` is checked at every write."""
        if not self._database.is_shared:
            yield
            return
        limit = asyncio.timeout_at(self._lease_end)
        try:
            async with limit:
                self._under_lease.add(limit)
                try:
                    await self._database.read(is_ours)
                    with fenced(is_ours):
                        yield
                finally:
                    self._under_lease.discard(limit)
        except TimeoutError:
            if not limit.expired():
                raise
            raise SupersededError from None

    @asynccontextmanager
    async def leading(self) -> AsyncIterator[list[str]]:
        """The platforms that no other process has served for longer, for work that one must do."""
        own_id = self._id

        def is_still_a_member(session: Session) -> None:
            if session.get(WorkerRow, own_id) is None:
                raise SupersededError

        async with self.lease(is_still_a_member):
            members = await self._database.read(workers.everyone) if own_id else []
            taken = {name for row in members if row.id < (own_id or 0) for name in row.platforms}
            yield [name for name in self.platforms if name not in taken]

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(self._beat_seconds)
            try:
                await self._beat()
            except UnavailableError as error:
                self._database.outage.report(error)
            except PolquadError as error:
                log.warning("A heartbeat failed. %s", error)

    async def _beat(self) -> None:
        began = asyncio.get_running_loop().time()
        if not (self._id and await self._database.signal(workers.beat, self._id, self._silence)):
            if self._id:
                log.warning("This process was silent for too long, and others took its jobs.")
            row = WorkerRow(
                name=self.name, role=self._role, release=self.release, platforms=self.platforms
            )
            self._id = await self._database.write(workers.join, row, self._silence)
        self._lease_end = began + LEASE_SHARE_OF_A_SILENCE * self._silence.total_seconds()
        for limit in self._under_lease:
            if not limit.expired():
                limit.reschedule(self._lease_end)
