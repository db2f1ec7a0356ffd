from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import Engine, event

from bot.features.report import wording as report_wording
from bot.features.report.figures import Timespan, period_at
from bot.features.report.gather import gather
from bot.features.review import wording as review_wording
from bot.features.settings.notices import TITLES, notice_text
from bot.llm.gate import PriorityGate
from core.chat.message import Community
from core.clock import now
from storage import communities, requests
from storage.communities import notices
from storage.intake import receipts
from storage.privacy.expiry import expire
from storage.reporting.backlog import backlog, overall_backlog
from storage.tables import Topic
from tests.support.chats import showing
from tests.support.intake import intake_of
from tests.support.limits import NEIGHBOUR, counted, notices_in, on_slack, post_next_door
from tests.support.rows import unscored
from tests.support.samples import (
    CHAT,
    CIVIL,
    COMMUNITY,
    REWRITE,
    STRIDENT,
    eventually,
    message,
    stored_bytes,
)

OTHER = Community("discord", "2")


def posts(numbers, text=CIVIL, **fields):
    return [message(f"{text} Take {number}.", str(number), **fields) for number in numbers]


@pytest.fixture
def arrivals(monkeypatch):
    """The calls that have come to a gate."""
    arrivals, call = [], PriorityGate.call
    monkeypatch.setattr(PriorityGate, "call", lambda *given: arrivals.append(given) or call(*given))
    return arrivals


async def caveat(database, community):
    policy = await database.read(communities.policy_for, community)
    report = await gather(database, community, period_at(Timespan.EVERYTHING, now(), policy))
    return report_wording.caveat(report)


async def test_a_full_backlog_sheds_new_posts_in_that_community_only(database, home):
    intake = intake_of(database, backlog_limit=3)
    await intake.admit([*posts(range(4)), *posts(range(2), community=OTHER)])
    edit = message(STRIDENT, "0", edited_at=datetime(2026, 3, 2, 13, tzinfo=UTC))
    await intake.admit([*posts(range(3, 5)), message(CHAT, "9"), edit])

    assert await database.read(receipts.totals, COMMUNITY) == {
        "waiting": 3,
        "shed": 2,
        "screened": 1,
    }
    assert await database.read(receipts.totals, OTHER) == {"waiting": 2}
    assert STRIDENT in [post.text for post in await database.read(unscored, COMMUNITY, 9)]
    assert b"Take 4" not in stored_bytes(home)
    [notice] = await database.read(notices.current, COMMUNITY)
    assert "shed so far: 2" in notice_text(notice)
    assert "2 messages shed" in await caveat(database, COMMUNITY)
    overall = await database.read(overall_backlog, failed_since=now() - timedelta(days=1))
    assert (overall.unscored, overall.shed) == (5, 2)


async def test_the_bound_costs_one_query_for_a_batch_and_none_for_chat(database):
    statements = []

    def record(*call):
        statements.append(call[2])

    async def queries(batch, limit):
        statements.clear()
        await intake_of(database, backlog_limit=limit).admit(batch)
        return len(statements)

    await intake_of(database).admit([message(CHAT, "a"), message(CIVIL, "b")])
    event.listen(Engine, "before_cursor_execute", record)
    try:
        assert await queries(posts(range(20)), 99) == await queries(posts(range(20, 40)), None) + 1
        chat = posts(range(40, 60), CHAT), posts(range(60, 80), CHAT)
        assert await queries(chat[0], 99) == await queries(chat[1], None)
    finally:
        event.remove(Engine, "before_cursor_execute", record)


async def test_what_expires_while_waiting_is_counted_and_reported(database):
    await intake_of(database).admit(posts(range(2)))
    await database.write(
        requests.add, COMMUNITY, interaction_id="i", channel_id="c", member_id="m", text=CIVIL
    )
    for _ in range(2):
        await expire(database, now() + timedelta(days=8))
    work = await database.read(backlog, COMMUNITY, failed_since=now() - timedelta(days=7))
    assert (work.unscored, work.shed, work.requests, work.expired_requests) == (0, 2, 0, 1)
    told = {each.topic: each.losses for each in await database.read(notices.current, COMMUNITY)}
    assert told == {Topic.SHEDDING: 2, Topic.UNANSWERED: 1}
    reported = await caveat(database, COMMUNITY)
    assert "2 messages shed" in reported and "1 /neutralize request expired" in reported

    await expire(database, now() + timedelta(days=36))
    assert await database.read(notices.current, COMMUNITY) == []


@on_slack
@pytest.mark.usefixtures("watching")
async def test_a_flood_is_bounded_and_holds_up_no_neighbour_and_no_member(
    chat, bot, llm, hold, arrivals
):
    await bot.restart(backlog_limit=12, concurrency=1)
    await chat.post(chat.alice, chat.general, CIVIL)
    await bot.idle()
    arrivals.clear()
    release = hold(lambda request: "Take" in request.text)
    for number in range(15):
        await chat.post(chat.alice, chat.general, f"{CIVIL} Take {number}.")
    await eventually(lambda: "Take" in llm.requests[-1].text, timeout=60)
    await post_next_door(bot, f"{CIVIL} Next door.")
    replies = await chat.neutralize(chat.alice, STRIDENT)
    await showing(chat.cards, "shed so far: 3")
    status = await showing(await chat.command(chat.admin, "status"), TITLES[Topic.SHEDDING])
    assert "without a score: 3" in status and "waiting for a score: 12" in status
    # Two of the flood's calls, the neighbour's and the member's.
    await eventually(lambda: len(arrivals) == 4, timeout=60)

    release.set()
    await showing(replies, REWRITE)
    await counted(bot, chat.community, scored=13, shed=3)
    await counted(bot, NEIGHBOUR, scored=1)
    owners = [
        "flood" if "Take" in r.text else "neighbour" if "Next door" in r.text else "member"
        for r in llm.requests[2:]
    ]
    assert owners[:9] == ["flood", *["member"] * 8] and "neighbour" in owners[9:11]
    assert len(notices_in(chat.cards(), Topic.SHEDDING)) == 1


@on_slack
@pytest.mark.usefixtures("watching")
async def test_rewrites_are_made_worst_first_and_the_mildest_give_way(chat, bot, llm, hold):
    llm.scores = {f"Grade {x}": (x / 10, 0) for x in range(71, 100)} | llm.scores
    await bot.restart(backlog_limit=5, concurrency=4, agents=("AL",))
    release = hold(lambda request: request.kind == "write")
    grades = [99, 98, 75, 72, 90, 80]
    for number, grade in enumerate(grades, 1):
        await chat.post(chat.alice, chat.general, f"{STRIDENT} Grade {grade}")
        await counted(bot, chat.community, flagged=number)
    assert "Grade 72" in await showing(chat.cards, review_wording.REWRITE_DEFERRED)
    release.set()
    await bot.idle()
    written = [r.text.partition("Grade ")[2][:2] for r in llm.requests if r.kind == "write"]
    assert list(dict.fromkeys(written)) == ["99", "98", "90", "80", "75"]


@pytest.mark.usefixtures("watching")
async def test_under_a_backlog_rewrites_can_be_left_to_a_button(chat, bot, hold):
    await bot.restart(backlog_limit=1, backlog_rewrites="on_request")
    release = hold(lambda request: request.kind == "write" and "First" in request.text)
    for number, word in enumerate(("First", "Second"), 1):
        await chat.post(chat.alice, chat.general, f"{STRIDENT} {word}")
        await counted(bot, chat.community, flagged=number)
    assert "Second" in await showing(chat.cards, review_wording.REWRITE_DEFERRED)
    await showing(await chat.command(chat.admin, "status"), "rewritten on request: 1")
    assert "1 rewrite to be made on request" in await caveat(bot.database, chat.community)

    more = await chat.click(chat.admin, review_wording.MORE, containing="Second")
    await chat.click(chat.admin, review_wording.REWRITE_FIRST, on=more)
    assert "Second" in await showing(chat.cards, REWRITE)
    release.set()
