"""Several real processes on a real PostgreSQL."""

import signal

import pytest

from tests.processes.machines.fleet import Fleet, tagged, tags, until
from tests.support.databases import on_postgres
from tests.support.postgres import sql
from tests.support.provider import Provider
from tests.support.samples import teach

pytestmark = on_postgres


@pytest.fixture
async def fleet(sites, database, home, url):
    fleet = Fleet(sites, database, home, url)
    await fleet.watch()
    return fleet


@pytest.fixture
def other_llm():
    with Provider() as provider:
        yield teach(provider)


def claims(url):
    return sql(url, "SELECT executor_id FROM dbos.workflow_status WHERE status = 'PENDING'")


async def test_a_survivor_finishes_a_killed_workers_jobs(fleet, url, llm, other_llm, hold):
    posts = tags("rest", 12)
    (held, release), (other_held, _) = hold(llm, "traitors"), hold(other_llm, "traitors")
    for site in fleet.sites:
        await fleet.leave_waiting(site, posts)
    # Neither can take all the jobs, so both are seen to work from the same queues.
    async with (
        fleet.started("worker", llm, concurrency=4) as survivor,
        fleet.started("worker", other_llm, concurrency=4) as victim,
    ):
        await until(lambda: held and other_held)
        victim.signal(signal.SIGKILL)
        await victim.exit_status()
        assert len(set(claims(url))) == 2
        release.set()
        for site in fleet.sites:
            await fleet.finished(site, posts)
        assert not any(site.is_connected for site in fleet.sites)
        await survivor.stop()
    assert "has gone silent" in survivor.log
    for site in fleet.sites:
        await fleet.assert_once_each(site, posts)


async def test_a_stalled_worker_that_wakes_repeats_nothing(fleet, llm, other_llm, hold):
    _, slack = fleet.sites
    held, release = hold(other_llm, "scoring of us")
    await fleet.leave_waiting(slack, ["scoring", "sending"])
    # If it stalls inside a transaction, the server ends that connection.
    async with fleet.started("worker", other_llm, expected="ERROR storage.db.outage") as sleeper:
        # It stalls with one post at the model, and one that it has seen to have no card.
        with slack.server.holding("chat.getPermalink"):
            await until(lambda: held and "chat.getPermalink" in slack.server.calls)
            sleeper.signal(signal.SIGSTOP)
        release.set()
        async with fleet.started("run", llm) as bot:
            await fleet.finished(slack, ["scoring", "sending"])
            sleeper.signal(signal.SIGCONT)
            await sleeper.logs("silent for too long")

            # It is back at work, on a post that the bot heard and has left behind.
            held, _ = hold(llm, "later of us")
            other_held, release = hold(other_llm, "later of us")
            await until(lambda: slack.is_connected)
            await slack.post(tagged("later"))
            await until(lambda: held or other_held)
            bot.signal(signal.SIGKILL)
        release.set()
        await fleet.finished(slack, ["later"])
        await sleeper.stop()
    await fleet.assert_once_each(slack, ["scoring", "sending", "later"])
