"""Leases, and the one process that posts the reports."""

import asyncio
import time
from contextlib import AsyncExitStack, closing
from datetime import timedelta

import pytest

from bot.features.report.schedule import weekly_reports
from bot.jobs.lease import Lease
from core.clock import now
from storage import communities
from storage.db import workers
from storage.db.database import Database
from storage.db.outage import SupersededError
from tests.bot.features.report.test_schedule import Chat
from tests.support.databases import on_postgres
from tests.support.postgres import sql
from tests.support.rows import choose
from tests.support.samples import COMMUNITY, eventually

pytestmark = on_postgres


def member(database, *platforms, silence_seconds=600):
    return Lease(database, "worker", platforms or ["discord"], silence_seconds)


async def led_by(lease):
    async with lease.leading() as platforms:
        return platforms


async def test_each_platform_has_one_leader_until_it_goes(database):
    first, second = member(database), member(database, "discord", "slack")
    async with AsyncExitStack() as leaving:
        await leaving.enter_async_context(first.joined())
        async with second.joined():
            assert [await led_by(first), await led_by(second)] == [["discord"], ["slack"]]
            await leaving.aclose()
            assert await database.write(workers.remove_gone) == []
            assert await led_by(second) == ["discord", "slack"]


async def test_a_process_that_was_given_up_can_write_nothing(database, url):
    given_up = member(database)
    async with given_up.joined(), given_up.leading():
        sql(url, "UPDATE workers SET expires_at = now() - interval '1 second'")
        assert await database.signal(workers.remove_gone) == [given_up.name]
        with pytest.raises(SupersededError):
            await database.write(communities.ensure, COMMUNITY)
    assert await database.read(communities.known) == []


async def test_work_that_wakes_from_a_stall_goes_no_further(database):
    stalled, steps = member(database, silence_seconds=3), []
    async with stalled.joined():
        with pytest.raises(SupersededError):
            async with stalled.leading():
                # An answer arrives while the whole process stands still.
                answer = asyncio.get_running_loop().create_future()
                asyncio.get_running_loop().call_soon(answer.set_result, None)
                time.sleep(3)
                await answer
                steps.append("sent")
        await eventually(lambda: stalled.is_held, timeout=60)
    assert steps == []


async def test_three_processes_post_one_report(database, home, url, monkeypatch):
    monkeypatch.setattr("bot.features.report.picture.render_picture", lambda report: b"picture")
    chat = Chat()
    await database.write(choose, review_channel_id="review", created_at=now() - timedelta(days=30))
    rounds = []

    def counted(lease):
        def leading():
            rounds.append(lease.name)
            return lease.leading()

        return leading

    async with AsyncExitStack() as stack:
        opened = [stack.enter_context(closing(Database.open(home, url=url))) for _ in range(3)]
        members = [member(each) for each in opened]
        for lease in members:
            await stack.enter_async_context(lease.joined())
        for each, lease in zip(opened, members, strict=True):
            await stack.enter_async_context(
                weekly_reports(each, {"discord": chat}, every_seconds=0.2, leading=counted(lease))
            )
        await eventually(lambda: all(rounds.count(m.name) > 2 for m in members), timeout=120)
    assert chat.weeks and len(set(chat.weeks)) == len(chat.weeks) == len(chat.uploads)
