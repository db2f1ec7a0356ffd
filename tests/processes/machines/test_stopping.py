"""Signals, upgrades and a full disk at the start, against the real `polquad run`."""

import resource
import signal
from contextlib import closing

import pytest

from storage.admin.backup import back_up
from storage.db.database import FILENAME, Database
from storage.db.postgres import Postgres
from storage.db.sqlite import sqlite_engine
from storage.migrations import migrate, revisions
from tests.processes.machines.fleet import Fleet, tagged, until
from tests.support.databases import POSTGRES, execute
from tests.support.postgres import sql
from tests.support.rows import unscored

SQLITE = pytest.param("sqlite", marks=pytest.mark.faults)
on_both = pytest.mark.parametrize("url", [SQLITE, POSTGRES], indirect=True)
on_sqlite = pytest.mark.parametrize("url", [SQLITE], indirect=True)


@pytest.fixture
def slack(sites):
    return sites[1]


@pytest.fixture
async def fleet(slack, database, home, url):
    fleet = Fleet([slack], database, home, url)
    await fleet.watch()
    return fleet


@on_both
async def test_a_signal_drains_and_a_second_stops_at_once(fleet, slack, url, llm, hold):
    held, release = hold(llm, "first of us")
    async with fleet.started("run", llm, drain_seconds=200) as bot:
        await until(lambda: slack.is_connected)
        await slack.post(tagged("first"))
        await until(lambda: held)
        bot.signal(signal.SIGTERM)
        await until(lambda: not slack.is_connected)
        assert await fleet.cases(slack) == []
        release.set()
        assert await bot.exit_status() == 0
    assert [case.text for case in await fleet.cases(slack)] == [tagged("first")]

    held, release = hold(llm, "second of us")
    async with fleet.started("run", llm, drain_seconds=1000) as bot:
        await until(lambda: slack.is_connected)
        await slack.post(tagged("second"))
        await until(lambda: held)
        await fleet.finished(slack, ["first"])
        bot.signal(signal.SIGTERM)
        await bot.logs("Stopping.")
        bot.signal(signal.SIGTERM)
        assert await bot.exit_status() == 128 + signal.SIGTERM

    if url:
        sql(url, "UPDATE dbos.workflow_status SET application_version = '0.0.1'")
        sql(url, "UPDATE workers SET release = '0.0.1'")
    # This job outlasts the drain, and is left for the next start.
    held.clear()
    async with fleet.started("run", llm, drain_seconds=0.5) as bot:
        await until(lambda: held)
        await bot.stop()
    [post] = await fleet.database.read(unscored, slack.community, 9)
    assert post.text == tagged("second")


@on_both
async def test_an_upgrade_resumes_the_jobs_that_waited(slack, home, url, llm):
    home.mkdir()
    engine = Postgres(url).engine if url else sqlite_engine(home / FILENAME)
    migrate(engine, "0005")
    engine.dispose()
    key, later = f"'slack', '{slack.community.id}'", "'2999-01-01 00:00:00'"
    for statement in (
        "INSERT INTO communities (platform, community_id, review_channel_id, created_at) "
        f"VALUES ({key}, '{slack.review}', {later})",
        "INSERT INTO pending_posts (platform, community_id, channel_id, home_channel_id, "
        f"message_id, revision, sent_at, expires_at, text) VALUES ({key}, '{slack.general}', "
        f"'{slack.general}', '1.0', 1, '2026-03-02 12:00:00', {later}, '{tagged('old')}')",
    ):
        execute(home, url, statement)
    (home / "jobs.db").write_text("The queues of another release.")

    fleet = Fleet([slack], None, home, url)
    async with fleet.started("run", llm) as bot:
        await fleet.finished(slack, ["old"])
        await bot.stop()
    assert execute(home, url, "SELECT * FROM alembic_version") == [(revisions()[-1],)]
    assert len(slack.cards_for(tagged("old"))) == 1


@on_sqlite
async def test_a_bot_restored_from_a_live_backup_waits_for_room_and_carries_on(
    fleet, slack, home, tmp_path, llm, hold
):
    held, release = hold(llm, "waiting of us")
    restored = tmp_path / "restored"
    restored.mkdir()
    async with fleet.started("run", llm):
        await until(lambda: slack.is_connected)
        await slack.post(tagged("done"))
        await fleet.finished(slack, ["done"])
        await slack.post(tagged("waiting"))
        await until(lambda: held)
        back_up(home, None, restored / FILENAME)
    release.set()

    second = Fleet([slack], None, restored, None)
    async with second.started("run", llm, expected="ERROR storage.db.outage") as bot:
        unlimited = resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
        await bot.logs("The disk is full")
        resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, unlimited)
        await second.finished(slack, ["waiting"])
        await bot.stop()
    assert bot.log.count("The disk is full") == 1
    with closing(Database.open(restored)) as second.database:
        await second.assert_once_each(slack, ["done", "waiting"])
