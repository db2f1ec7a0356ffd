"""Whether the process is well. It fails only for what a restart might mend."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from bot.logs import describe
from bot.models import ModelState
from bot.monitoring.figures import Figures, read_figures
from bot.wiring import Toolkit
from core.platform import Connection
from storage.outage import UnavailableError
from storage.tables.limits import Topic

PATIENCE_SECONDS = 3.0
# Well past the longest wait for a lock.
STUCK_SECONDS = 120.0


class Status(StrEnum):
    OK = "ok"
    # Something outside is wrong, and the process is waiting it out.
    DEGRADED = "degraded"
    FAILING = "failing"


@dataclass(frozen=True)
class Reading:
    status: Status
    problems: list[str]
    connected: dict[str, bool]
    model: ModelState
    is_storing: bool
    # None when the database did not answer.
    figures: Figures | None


class Health:
    def __init__(self, toolkit: Toolkit, connections: Sequence[Connection]) -> None:
        self._toolkit = toolkit
        self._connections = connections
        self._query: asyncio.Task[Figures | Exception] | None = None
        self._asked_at = 0.0

    async def read(self) -> Reading:
        answer = await self._ask_database()
        figures = answer if isinstance(answer, Figures) else None
        fault = answer if isinstance(answer, Exception) else self._toolkit.database.outage.error
        connected = {each.platform.name: each.connected for each in self._connections}
        models = self._toolkit.models

        problems = [f"{name.title()} is not connected." for name, up in connected.items() if not up]
        if models.trouble:
            problems.append(models.trouble)
        if figures and figures.incidents[Topic.BUDGET]:
            problems.append("A daily budget is used up.")
        if fault:
            problems.append(describe(fault))
        is_failing = fault is not None and not isinstance(fault, UnavailableError)
        if answer is None:
            waited = time.monotonic() - self._asked_at
            problems.append(f"The database has not answered for {waited:.0f} s.")
            is_failing = waited > STUCK_SECONDS
        status = Status.FAILING if is_failing else Status.DEGRADED if problems else Status.OK
        is_storing = figures is not None and fault is None
        return Reading(status, problems, connected, models.state, is_storing, figures)

    def close(self) -> None:
        if self._query:
            self._query.cancel()

    async def _ask_database(self) -> Figures | Exception | None:
        """Callers share the query in progress, so that probes cannot pile up behind a slow one."""
        if self._query is None or self._query.done():
            self._query, self._asked_at = asyncio.create_task(self._figures()), time.monotonic()
        query = self._query
        await asyncio.wait([query], timeout=PATIENCE_SECONDS)
        return query.result() if query.done() else None

    async def _figures(self) -> Figures | Exception:
        try:
            return await self._toolkit.database.read(read_figures)
        except Exception as error:
            return error
