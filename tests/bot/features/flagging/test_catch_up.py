"""Reading what was posted while the bot was not listening, through the real adapters."""

import asyncio
from contextlib import closing
from datetime import timedelta

import pytest

from adapters.discord import history as discord_history
from adapters.slack import history as slack_history
from bot.features.flagging import catch_up
from bot.features.flagging.catch_up import notice_removals
from core.clock import now
from storage import communities
from storage.db.database import FILENAME, Database
from storage.db.sqlite import sqlite_engine
from storage.migrations import migrate
from storage.tables import Case, Outcome
from tests.bot.features.flagging.ear import Ear
from tests.support import rows
from tests.support.rows import set_channels
from tests.support.samples import CHAT, COMMUNITY, STRIDENT, eventually

on_discord = pytest.mark.parametrize("site", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("site", ["slack"], indirect=True)


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """With no overlap, a mark that moves too far loses a post."""
    monkeypatch.setattr(catch_up, "OVERLAP", timedelta())
    monkeypatch.setattr(discord_history, "PAGE_SIZE", 3)
    monkeypatch.setattr(slack_history, "PAGE_SIZE", 3)


@pytest.fixture
def watch(site, database):
    async def set_up(*channels):
        await tick()
        await database.write(set_channels, site.community, site.review, channels)
        await tick()

    return set_up


async def tick():
    """Discord's ids hold the time only to a millisecond."""
    await asyncio.sleep(0.003)


async def post_many(site, count, **where):
    posted = [await site.post(CHAT, **where) for _ in range(count)]
    await tick()
    return posted


async def mark(site, database):
    return (await database.read(communities.channel, site.community, site.general)).read_until


async def test_it_reads_a_watched_channel_and_its_threads_and_nothing_else(site, database, watch):
    too_early = await site.post(STRIDENT)
    await site.post_in_thread(STRIDENT, too_early)
    await watch(site.general)
    missed = await post_many(site, 7)
    missed += [await site.post_in_thread(CHAT, missed[0]) for _ in range(4)]
    missed += [strident := await site.post_in_thread(STRIDENT, too_early)]
    await site.post(STRIDENT, channel=site.other)

    async with Ear(site, database).listening() as ear:
        await ear.catch_up()

    outcomes = await ear.outcomes()
    assert outcomes == dict.fromkeys(missed, Outcome.SCREENED) | {strident: Outcome.WAITING}
    assert len(ear.jobs) == 1


async def test_time_unwatched_or_removed_is_never_read(site, database, watch, monkeypatch):
    monkeypatch.setattr(catch_up, "OVERLAP", timedelta(hours=1))
    await watch(site.general)
    await watch()
    await site.post(CHAT)
    await watch(site.general)
    async with Ear(site, database).listening() as ear:
        await ear.catch_up()
    await database.write(communities.set_presence, site.community, present=False)
    await post_many(site, 1)
    async with Ear(site, database).listening() as ear:
        live = await ear.hear()
        await ear.catch_up()
    assert await ear.stored() == {live}


async def test_live_posts_move_the_mark_only_past_history_that_was_read(
    site, database, watch, caplog
):
    await watch(site.general, site.other)
    missed, start = await post_many(site, 4), await mark(site, database)
    async with Ear(site, database).listening() as ear:
        live = [await ear.hear()]
        for _ in range(2):
            site.fail_history_once()
        await ear.catch_up()
        assert await mark(site, database) == start
        await ear.catch_up()
        caught_up = await mark(site, database)
        await tick()
        live.append(await ear.hear())
        await ear.catch_up()

    assert start < caught_up < await mark(site, database) == ear.listener.heard[site.community]
    assert await ear.stored() == {*missed, *live}
    assert "has to wait" in caplog.text


async def test_a_crash_halfway_leaves_the_rest_for_the_next_start(site, database, watch):
    await watch(site.general)
    missed = await post_many(site, 7)
    async with Ear(site, database).listening() as ear:
        live, hear_late = await ear.hear(), ear.listener.hear_late

        async def then_crash(messages):
            await hear_late(messages)
            raise SystemError

        ear.listener.hear_late = then_crash
        with pytest.raises(SystemError):
            await ear.catch_up()
    assert len(await ear.stored()) == 3

    async with Ear(site, database).listening() as ear:
        await ear.catch_up()
    assert await ear.stored() == {*missed, live}


async def test_a_gap_in_a_running_bot_is_read_though_a_live_post_comes_first(site, database, watch):
    await watch(site.general)
    async with Ear(site, database).listening() as ear:
        await ear.catch_up()
        first_session = ear.since
        dropping = asyncio.create_task(site.drop())
        await asyncio.sleep(0)
        missed = await site.post(CHAT)
        await dropping
        await eventually(lambda: ear.since not in (None, first_session), 60)
        await tick()
        live = await ear.hear()
        assert await ear.stored() == {live}
        await ear.catch_up()
    assert await ear.stored() == {missed, live}


@on_discord
async def test_a_resumed_session_needs_no_history(site, database, watch):
    await watch(site.general)
    async with Ear(site, database).listening() as ear:
        await ear.catch_up()
        calls = len(site.server.calls)
        await site.drop()
        await eventually(lambda: site.is_connected and ear.connection.connected, 60)
        await ear.hear()
        await ear.catch_up()
    assert len(site.server.calls) == calls


@pytest.mark.parametrize("limit", [4, 6, 7])
async def test_the_newest_posts_are_read_up_to_the_limit(site, database, watch, caplog, limit):
    await watch(site.general)
    missed = await post_many(site, 7)
    async with Ear(site, database, catch_up_messages=limit).listening() as ear:
        await ear.catch_up()
        await ear.catch_up()
    assert await ear.stored() == set(missed[-limit:])
    assert caplog.text.count("POLQUAD_CATCH_UP_MESSAGES") == (limit < 7)


async def test_posts_beyond_the_hours_are_left_and_logged(
    site, database, watch, caplog, monkeypatch
):
    await watch(site.general)
    await post_many(site, 2)
    an_hour_on = now() + timedelta(hours=1)
    await tick()
    recent = await post_many(site, 2)
    monkeypatch.setattr(catch_up, "now", lambda: an_hour_on)
    async with Ear(site, database, catch_up_hours=1).listening() as ear:
        await ear.catch_up()
    assert await ear.stored() == set(recent)
    assert caplog.text.count("POLQUAD_CATCH_UP_HOURS") == 1


async def test_zero_hours_turns_it_off(site, database, watch):
    await watch(site.general)
    await post_many(site, 2)
    async with Ear(site, database, catch_up_hours=0).listening() as ear:
        calls = len(site.server.calls)
        await ear.catch_up()
    assert (await ear.stored(), len(site.server.calls)) == (set(), calls)


async def test_a_refused_channel_is_logged_once_and_holds_up_no_other(
    site, database, watch, caplog
):
    await watch(site.general, site.other)
    hidden, seen = await site.post(CHAT), await site.post(CHAT, channel=site.other)
    site.shut_out(site.general)
    async with Ear(site, database).listening() as ear:
        for _ in range(3):
            await ear.catch_up()
        assert await ear.stored() == {seen}
        site.let_in(site.general)
        await ear.catch_up()
    assert await ear.stored() == {hidden, seen}
    assert caplog.text.count("has to wait") == 1


async def test_two_processes_that_both_catch_up_double_nothing(site, database, watch):
    await watch(site.general)
    for _ in range(5):
        await site.post(STRIDENT)
    async with Ear(site, database).listening() as one, Ear(site, database).listening() as two:
        await asyncio.gather(one.catch_up(), two.catch_up())
    assert len(one.jobs + two.jobs) == 5


@on_slack
async def test_slack_is_asked_no_faster_than_it_allows(site, database, watch, monkeypatch):
    await watch(site.general)
    await post_many(site, 7)
    async with Ear(site, database).listening() as ear:
        monkeypatch.setattr(slack_history, "CALL_SECONDS", 3600)
        reading = asyncio.create_task(ear.catch_up())
        await eventually(ear.stored)
        await ear.hear()
        assert site.server.calls.count("conversations.history") == 1
        assert not reading.done()
        reading.cancel()


@on_discord
async def test_forum_posts_archived_threads_and_exempt_roles(site, database, watch):
    server = site.server
    forum, role = server.add_forum("forum"), server.add_role("Staff")
    await watch(site.general, forum)

    def exempt(session):
        communities.find(session, site.community).choose(exempt_groups=[role])

    await database.write(exempt)
    places = [
        server.add_thread("open", forum),
        server.add_thread("closed", forum, archived=True),
        server.add_thread("closed", site.general, archived=True),
    ]
    missed = [await site.post(STRIDENT, channel=place) for place in places]
    staff = server.add_member("staff", roles=[role])
    skipped = [await site.post(STRIDENT, author=staff) for _ in range(2)]
    await site.post(STRIDENT, channel=server.add_thread("elsewhere", site.other))
    await site.post("", channel=(private := server.add_thread("private", site.general)))
    site.shut_out(private)

    async with Ear(site, database).listening() as ear:
        await ear.catch_up()

    waiting = dict.fromkeys(missed, Outcome.WAITING)
    assert await ear.outcomes() == waiting | dict.fromkeys(skipped, Outcome.SKIPPED)
    assert sum(call.ids.get("member") == staff for call in server.calls) == 1


@on_discord
async def test_only_a_servers_own_shard_reads_it_or_judges_its_removal(site, database, watch):
    await watch(site.general)
    missed = await site.post(CHAT)
    own = (int(site.community.id) >> 22) % 2
    other = site.connection(shard_count=2, shard_ids=[1 - own])
    async with Ear(site, database, other).listening(hears=False) as ear:
        await ear.catch_up()
        site.server.world.has_bot = False
        assert not await ear.platform.has_left(site.community)
        site.server.world.has_bot = True
    assert await ear.stored() == set()

    async with Ear(
        site, database, site.connection(shard_count=2, shard_ids=[own])
    ).listening() as ear:
        await ear.catch_up()
    assert await ear.stored() == {missed}


@on_discord
@pytest.mark.parametrize(
    ("listed", "found_by_rest"), [(False, False), (False, True), (True, False)]
)
async def test_a_removal_while_stopped_counts_when_the_gateway_and_rest_agree(
    site, database, watch, listed, found_by_rest
):
    await watch(site.general)
    site.server.world.has_bot = listed
    async with Ear(site, database).listening(hears=listed) as ear:
        site.server.world.has_bot = found_by_rest
        await notice_removals(database, ear.platform)
    settings = await database.read(communities.find, site.community)
    assert bool(settings.removed_at) == (not listed and not found_by_rest)


async def test_a_channel_watched_before_the_upgrade_is_read_from_the_upgrade_on(home):
    home.mkdir()
    migrate(engine := sqlite_engine(home / FILENAME), "0005")
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "INSERT INTO communities (platform, community_id, created_at) "
            "VALUES ('discord', '1', '2026-01-01 00:00:00')"
        )
        connection.exec_driver_sql(
            "INSERT INTO channels (platform, community_id, channel_id, watched) "
            "VALUES ('discord', '1', 'a', true), ('discord', '1', 'b', false)"
        )
    engine.dispose()
    before = now()
    with closing(Database.open(home)) as database:
        watched, unwatched = await database.read(communities.channels, COMMUNITY)
    assert before <= watched.watched_since == watched.read_until <= now()
    assert unwatched.read_until is None


async def test_it_sees_edits_and_deletions_of_posts_with_open_cases(site, database, watch):
    await watch(site.general)
    edited, deleted, _ = ids = [await site.post(STRIDENT) for _ in range(3)]
    place = {"community": site.community, "channel_id": site.general}
    place["home_channel_id"] = site.general
    await database.write(rows.add, *(rows.case(message_id=id_, **place) for id_ in ids))
    await tick()
    await database.write(communities.mark_channel_read, site.community, site.general, now())
    await site.edit(edited, CHAT)
    await site.delete(deleted)

    async with Ear(site, database).listening() as ear:
        await ear.catch_up()

    found = await database.read(Case.first, site.community, None)
    assert [case.post_state for case in found] == ["flagged", "deleted", "flagged"]
    assert [(post.message_id, post.text) for post in ear.jobs] == [(edited, CHAT)]
