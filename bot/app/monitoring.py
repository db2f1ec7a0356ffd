"""The health and Prometheus endpoints. Nothing here names a community."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlmodel import Session

from bot.llm.models import ModelState
from bot.logs import describe
from bot.runtime import Runtime
from core.chat.platform import Connection
from core.clock import now
from storage.communities import notices, spending
from storage.db import workers
from storage.db.outage import UnavailableError
from storage.intake.receipts import messages_in_chat
from storage.reporting.backlog import overall_backlog
from storage.tables import Outcome, Topic

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 3.0
# Well past the longest wait for a lock.
STUCK_SECONDS = 120.0


@dataclass(frozen=True)
class Figures:
    gauges: list[Metric]
    is_over_budget: bool


def _read_figures(session: Session) -> Figures:
    incidents = notices.open_counts(session)
    return Figures(list(_of_installation(session, incidents)), bool(incidents[Topic.BUDGET]))


class Status(StrEnum):
    OK = "ok"
    # Something outside is wrong, and the process is waiting it out.
    DEGRADED = "degraded"
    FAILING = "failing"


@dataclass(frozen=True)
class Reading(Collector):
    status: Status
    problems: list[str]
    connected: dict[str, bool]
    model: ModelState
    is_storing: bool
    # None when the database did not answer.
    figures: Figures | None

    def collect(self) -> Iterator[Metric]:
        statuses = {status.value: status == self.status for status in Status}
        yield _gauges("health", "1 for this process's status.", "status", statuses)
        yield _gauges("connected", "Whether events can arrive.", "platform", self.connected)
        states = {state.value: state == self.model for state in ModelState}
        yield _gauges("model", "1 for the model that takes automatic work.", "state", states)
        yield _gauge("database_up", "Whether the database can be used.", self.is_storing)
        if self.figures:
            yield from self.figures.gauges


class Health:
    def __init__(self, runtime: Runtime, connections: Sequence[Connection]) -> None:
        self._runtime = runtime
        self._connections = connections
        self._query: asyncio.Task[Figures | Exception] | None = None
        self._asked_at = 0.0

    async def read(self) -> Reading:
        answer = await self._ask_database()
        figures = answer if isinstance(answer, Figures) else None
        fault = answer if isinstance(answer, Exception) else self._runtime.database.outage.error
        connected = {each.platform.name: each.connected for each in self._connections}
        models = self._runtime.models

        problems = [f"{name.title()} is not connected." for name, up in connected.items() if not up]
        if models.trouble:
            problems.append(models.trouble)
        if figures and figures.is_over_budget:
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
            return await self._runtime.database.read(_read_figures)
        except Exception as error:
            return error


def _of_installation(session: Session, incidents: Counter[Topic]) -> Iterator[Metric]:
    backlog = overall_backlog(session, failed_since=now() - timedelta(days=1))
    counts, spent = messages_in_chat(session), spending.overall_today(session)
    # A gauge, because a message's outcome can change and old counts expire.
    messages = {outcome.value: counts[outcome] for outcome in Outcome}
    yield _gauges("messages", "Messages in the stored daily counts.", "outcome", messages)
    waiting = {
        "score": backlog.unscored,
        "rewrite": backlog.rewrites,
        "deferred_rewrite": backlog.deferred_rewrites,
        "request": backlog.requests,
        "card": backlog.cards,
        "refused_card": backlog.refused_cards,
    }
    yield _gauges("waiting", "Work that is not done yet.", "work", waiting)
    age = now() - backlog.oldest_unscored_at if backlog.oldest_unscored_at else None
    seconds = age.total_seconds() if age else 0
    yield _gauge("oldest_unscored_seconds", "The longest present wait for a score.", seconds)
    lost = {
        "failed_score": backlog.failed_scores,
        "failed_rewrite": backlog.failed_rewrites,
        "shed": backlog.shed,
        "expired_request": backlog.expired_requests,
    }
    yield _gauges("given_up", "Work given up in the last day.", "reason", lost)
    yield _gauge("open_cases", "Cases that wait for a moderator.", backlog.open_cases)
    yield _gauge("today_tokens", "Tokens used since midnight UTC.", spent.tokens)
    yield _gauge("today_dollars", "Spending as the overall cap counts it.", spent.dollars)
    affected = {topic.value: incidents[topic] for topic in Topic}
    yield _gauges("affected_communities", "Communities with an open incident.", "topic", affected)
    # SQLite keeps no heartbeats, and has one process.
    yield _gauge("processes", "Live processes on this database.", len(workers.alive(session)) or 1)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"polquad_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"polquad_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


@asynccontextmanager
async def monitoring(runtime: Runtime, connections: Sequence[Connection]) -> AsyncIterator[None]:
    host, port = runtime.settings.monitor_host, runtime.settings.monitor_port
    if not port:
        yield
        return
    health = Health(runtime, connections)
    runner = web.AppRunner(_application(health), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, host, port)
        yield
    finally:
        await runner.cleanup()
        health.close()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except (OSError, UnicodeError) as error:
        log.warning(
            "Health and metrics are off, because port %d on %s cannot be used (%s). Give each "
            "process on a machine its own POLQUAD_MONITOR_PORT, and check POLQUAD_MONITOR_HOST.",
            *(port, host, str(getattr(error, "strerror", error)).rpartition(": ")[2]),
        )
    else:
        log.info("Health and metrics are on %s, port %d.", host, port)


def _application(health: Health) -> web.Application:
    async def answer(passing: Sequence[Status], _: web.Request) -> web.Response:
        reading = await health.read()
        body = {"status": reading.status, "problems": reading.problems}
        return web.json_response(body, status=200 if reading.status in passing else 503)

    async def metrics(_: web.Request) -> web.Response:
        body = generate_latest(PROCESS_COLLECTOR) + generate_latest(await health.read())
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    application = web.Application()
    application.router.add_get("/health", partial(answer, [Status.OK, Status.DEGRADED]))
    application.router.add_get("/ready", partial(answer, [Status.OK]))
    application.router.add_get("/metrics", metrics)
    return application
