"""The queues, their feed and the sweep, on real DBOS, with jobs that only record themselves."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections import Counter
from contextlib import asynccontextmanager, closing

import pytest
from dbos import _queue
from sqlalchemy import event

from bot.background import cancel_all
from bot.jobs import lanes, sweep
from bot.jobs.engine import FILENAME
from bot.jobs.lease import Lease
from bot.jobs.queues import JobQueues
from bot.jobs.sweep import Feed
from bot.jobs.tasks import Job, Stage
from storage import communities
from tests.support.databases import BOTH, on_postgres, on_sqlite, url_for
from tests.support.postgres import sql
from tests.support.samples import COMMUNITY, eventually

NEVER = 3600


@pytest.fixture(params=BOTH)
def url(request):
    return url_for(request)


class Backlog:
    """Rows that wait for one stage, and are found a page at a time."""

    def __init__(self, database, home, rows, *, stage=Stage.SCORING, page=500):
        self.database, self.home, self.stage, self.page = database, home, stage, page
        self.waiting, self.tries = list(range(rows)), Counter()

    # It stands for a `Task`.
    def unfinished(self, _, community):
        return [Job(self.stage, community, row) for row in self.waiting[: self.page]]

    async def perform(self, job):
        self.tries[job.row_id] += 1
        await self.work(job)
        if job.row_id in self.waiting:
            self.waiting.remove(job.row_id)

    async def work(self, job):
        pass

    @asynccontextmanager
    async def running(self, **options):
        await self.database.write(communities.ensure, COMMUNITY)
        self.lease = Lease(self.database, "run", [COMMUNITY.platform], 60)
        self.queues = JobQueues(self.database, self.home, self.lease, model_width=1)
        self.feed = Feed(self.database, self.queues, [self])
        sweeper = sweep.Sweeper(self.database, self.queues, self.feed)
        async with self.lease.joined(), self.queues.running(self.perform, **options):
            sweeping = asyncio.create_task(sweeper.run(every_seconds=NEVER))
            try:
                yield
            finally:
                await cancel_all([sweeping])

    async def done(self):
        await eventually(lambda: not self.waiting, timeout=120)


@pytest.fixture(autouse=True)
def hurry(monkeypatch, caplog):
    monkeypatch.setattr(sweep, "TIDY_SECONDS", 0.5)
    monkeypatch.setattr(sweep, "WAIT_IN_AN_OUTAGE_SECONDS", 0.2)
    monkeypatch.setattr(lanes, "JOBS_IN_A_LANE", 8)
    caplog.set_level(logging.INFO, "storage")


def complaints(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def job_rows(home, url, table):
    if url:
        return sql(url, f"SELECT count(*) FROM dbos.{table}")[0][0]
    with closing(sqlite3.connect(home / FILENAME, timeout=30)) as jobs:
        return jobs.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize("page", [5, 20])
async def test_a_backlog_of_many_pages_flows_through_a_short_queue(database, home, url, page):
    backlog, depths = Backlog(database, home, 45, page=page), []

    async def measure(job):
        depths.extend((await backlog.queues.depths([lanes.Lane.of(job)])).values())

    backlog.work = measure
    async with backlog.running():
        await backlog.done()
        for table in ("workflow_status", "workflow_input", "workflow_output"):
            await eventually(lambda table=table: job_rows(home, url, table) == 0, timeout=60)
    assert 1 < max(depths) <= lanes.JOBS_IN_A_LANE


@on_sqlite
async def test_jobs_that_stay_unfinished_neither_spin_nor_block_the_rest(database, home):
    backlog = Backlog(database, home, 40)
    perform = backlog.perform

    async def leave_the_first_ten(job):
        if job.row_id < 10:
            backlog.tries[job.row_id] += 1
        else:
            await perform(job)

    backlog.perform = leave_the_first_ten
    async with backlog.running():
        await eventually(lambda: len(backlog.waiting) == 10, timeout=120)
    assert {backlog.tries[row] for row in range(10)} == {1}


@on_sqlite
async def test_a_rewrite_that_comes_later_can_still_go_ahead(database, home):
    backlog, release = Backlog(database, home, 10, stage=Stage.REWRITING), asyncio.Event()
    backlog.work = lambda _: release.wait()
    async with backlog.running():
        await eventually(lambda: backlog.tries, timeout=60)
        backlog.waiting.insert(0, 99)
        await backlog.feed.enqueue([Job(Stage.REWRITING, COMMUNITY, 99)])
        release.set()
        await backlog.done()
    # Two were in the queue, and one more may have gone in with it.
    assert list(backlog.tries).index(99) <= 3


async def test_stopping_lets_running_jobs_finish_and_starts_no_more(database, home, caplog):
    backlog = Backlog(database, home, 5, stage=Stage.DELIVERY)

    async def until_after_the_stop(_):
        await eventually(lambda: not backlog.queues._is_taking_jobs, timeout=60)
        await asyncio.sleep(0.5)

    backlog.work = until_after_the_stop
    async with backlog.running(drain_seconds=60):
        await eventually(lambda: backlog.tries, timeout=60)
    assert (len(backlog.tries), len(backlog.waiting), complaints(caplog)) == (1, 4, [])


@on_sqlite
async def test_stopping_is_quiet_about_a_job_that_is_being_started(
    database, home, monkeypatch, caplog
):
    claimed, start = threading.Event(), _queue.execute_dequeued_workflow

    def start_slowly(*arguments):
        claimed.set()
        time.sleep(0.5)
        return start(*arguments)

    monkeypatch.setattr(_queue, "execute_dequeued_workflow", start_slowly)
    async with Backlog(database, home, 3, stage=Stage.DELIVERY).running():
        assert await asyncio.to_thread(claimed.wait, 30)
    assert complaints(caplog) == []


@on_sqlite
async def test_a_full_disk_is_one_message_and_strands_no_job(database, home, caplog):
    backlog, is_full, refused = Backlog(database, home, 6, stage=Stage.DELIVERY), False, Counter()

    def refuse_writes(cursor, statement, *_):
        if is_full and (verb := statement.split()[0]) in ("INSERT", "UPDATE", "DELETE"):
            refused[verb] += 1
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error

    async def fill_the_disk_once(_):
        nonlocal is_full
        if not refused:
            for engine in (database._backend.engine, backlog.queues._engine._store):
                event.listen(engine, "do_execute", refuse_writes)
            is_full = True

    backlog.work = fill_the_disk_once
    async with backlog.running():
        # The first job's end cannot be recorded, and its claim holds up the community's others.
        await eventually(lambda: refused["UPDATE"] and refused["INSERT"] >= 3, timeout=60)
        assert len(backlog.tries) == 1
        is_full = False
        await backlog.done()
    assert [line[:17] for line in complaints(caplog)] == ["The disk is full."]
    assert caplog.text.count("can be written again") == 1


@on_postgres
async def test_work_carries_on_after_the_server_restarts(database, home, postgres, caplog):
    backlog, is_away = Backlog(database, home, 12), asyncio.Event()

    async def write(_):
        await is_away.wait()
        await database.write(communities.ensure, COMMUNITY)

    backlog.work = write
    async with backlog.running():
        await eventually(lambda: backlog.tries, timeout=60)
        await asyncio.to_thread(postgres.stop)
        try:
            is_away.set()
            await eventually(lambda: database.outage.error, timeout=60)
        finally:
            await asyncio.to_thread(postgres.start)
        await backlog.done()
    assert "PostgreSQL is not available" in complaints(caplog)[0]
    assert not any(record.exc_info for record in caplog.records)


@on_postgres
async def test_jobs_that_another_release_left_are_replaced(database, home, url):
    earlier = Backlog(database, home, 6, stage=Stage.DELIVERY)
    earlier.work = lambda _: asyncio.Event().wait()
    async with earlier.running():
        await eventually(lambda: job_rows(home, url, "workflow_status") == 6, timeout=60)
    # As a kill leaves them: one claimed, and all in a form that this release cannot read.
    sql(url, "UPDATE dbos.workflow_status SET application_version = '0.0.1'")
    sql(url, "UPDATE dbos.workflow_input SET inputs = 'unreadable'")
    sql(
        url,
        "UPDATE dbos.workflow_status SET status = 'PENDING' WHERE deduplication_id LIKE '%:3:0'",
    )
    later = Backlog(database, home, 6, stage=Stage.DELIVERY)
    async with later.running():
        await later.done()
