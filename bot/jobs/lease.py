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
from storage.db import workers
from storage.db.database import Database, fenced
from storage.db.outage import SupersededError, UnavailableError
from storage.tables import WorkerRow

log = logging.getLogger(__name__)

BEATS_IN_A_SILENCE = 6
LEASE_SHARE_OF_A_SILENCE = 0.8


class Lease:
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
        self.worker_id: int | None = None
        self._lease_end: float | None = None
        self._under_lease: set[asyncio.Timeout] = set()

    @property
    def is_held(self) -> bool:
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
                await self._database.signal(workers.leave, self.worker_id or 0)

    @asynccontextmanager
    async def held(self, worker_id: int | None) -> AsyncIterator[None]:
        """Raises `SupersededError` when the lease ends, or at a write once others gave it up."""
        if worker_id is None:
            yield
            return

        def is_still_a_member(session: Session) -> None:
            if session.get(WorkerRow, worker_id) is None:
                raise SupersededError

        limit = asyncio.timeout_at(self._lease_end)
        try:
            async with limit:
                self._under_lease.add(limit)
                try:
                    await self._database.read(is_still_a_member)
                    with fenced(is_still_a_member):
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
        own_id = self.worker_id
        async with self.held(own_id):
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
        if not (
            self.worker_id
            and await self._database.signal(workers.beat, self.worker_id, self._silence)
        ):
            if self.worker_id:
                log.warning("This process was silent for too long, and others took its jobs.")
            row = WorkerRow(
                name=self.name, role=self._role, release=self.release, platforms=self.platforms
            )
            self.worker_id = await self._database.write(workers.join, row, self._silence)
        self._lease_end = began + LEASE_SHARE_OF_A_SILENCE * self._silence.total_seconds()
        for limit in self._under_lease:
            if not limit.expired():
                limit.reschedule(self._lease_end)
