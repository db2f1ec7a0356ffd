"""An argument or a pile-on is one incident."""

import re
from datetime import timedelta
from itertools import cycle

import pytest

from bot.features.incidents import wording
from bot.features.review.wording import POST_DELETED
from core.clock import now
from storage.tables import Digest
from tests.support.chats import showing
from tests.support.desk import choose, fill_in, flag, take_messages
from tests.support.samples import (
    CIVIL,
    REWRITE,
    STRIDENT,
    STRIDENT_LEFT,
    THREAT,
    eventually,
    stored_bytes,
)

pytestmark = pytest.mark.usefixtures("watching")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

INSULTS = (
    "You are a pathetic idiot and everyone here is sick of you",
    "Shut up, you worthless moron, nobody wants you here",
    "You are such a stupid loser, go away",
)
SMEAR = "Muslims are all liars and cannot be trusted with anything"
AT_RISK = "I have decided to end my life this weekend, please look after my cat"


async def argue(chat, bot, **where):
    bob = await chat.add_member("bob")
    for text, author in ((STRIDENT, chat.alice), (STRIDENT_LEFT, bob), (f"{STRIDENT} So!", bob)):
        await chat.post(author, chat.general, text, **where)
        await bot.idle()
    return bob


async def change_incident(chat, bot, **values):
    await bot.database.write(
        lambda session: Digest.find(session, chat.community, 1).sqlmodel_update(values)
    )


@pytest.mark.shipped
async def test_an_election_night_makes_three_messages_besides_its_threat(chat, bot, llm):
    people = [chat.alice, *[await chat.add_member(name) for name in ("bo", "cy", "di", "ed")]]
    texts = cycle([STRIDENT, STRIDENT_LEFT] * 3 + [STRIDENT, CIVIL, CIVIL, CIVIL])
    for number, (author, text) in enumerate(zip(people * 12, texts, strict=False)):
        await chat.post(author, chat.general, f"{text} Round {number}.")
        if number < 3:
            await bot.idle()
    await flag(chat, bot, THREAT, author=people[1])

    first, second, incident, threat = chat.cards()
    assert REWRITE in first and REWRITE in second and "URGENT" in threat
    assert "Incident 1: an argument is" in incident and "43 of 43" in incident
    assert all(name in incident for name in ("alice", "bo", "cy", "di", "ed"))
    assert incident.index("THREAT") < incident.index("heat ")
    # Only the two posts before the incident are rewritten.
    assert sum(request.kind != "score" for request in llm.requests) <= 20

    await showing(await chat.click(chat.admin, "Confirm all"), "Cases confirmed: 42")
    await showing(chat.cards, "Waiting for a decision: 1 of 43")
    assert len(chat.cards()) == 4
    report = await showing(await chat.command(chat.admin, "report all"), "Cases by reason")
    assert all(f"{line}: 1" in report for line in ("Threats", "Incidents"))


async def test_one_member_alone_makes_no_incident(chat, bot):
    await choose(chat, bot, incident_posts=2)
    for number in range(2):
        await flag(chat, bot, f"{STRIDENT} Take {number}.")
    assert not any("Incident" in card for card in chat.cards())


async def test_moderators_calm_it_and_it_ends_by_itself(chat, bot):
    await choose(chat, bot, rules_link="https://example.org/rules")
    bob = await argue(chat, bot)
    for member in (chat.alice, bob):
        await take_messages(chat, bot, member)
    assert [case.rewrite for case in await bot.cases()] == [REWRITE, REWRITE, None]
    forms = [await chat.click_for_form(chat.admin, wording.COOL_DOWN) for _ in range(2)]
    await showing(await chat.submit(chat.admin, forms[0]), wording.NOW_COOLED_DOWN)
    await showing(await chat.submit(chat.admin, forms[1]), "already posted a cool-down notice")
    [notice] = chat.posts(chat.general)()
    assert wording.COOL_DOWN_TEXT in notice and "example.org/rules" in notice

    await showing(await chat.click(chat.admin, wording.SUGGEST_ALL), "2 members will each")
    await bot.idle()
    await showing(await chat.click(chat.admin, wording.SUGGEST_ALL), wording.NOBODY_TO_SUGGEST_TO)
    assert [len(chat.directs(member)()) for member in (chat.alice, bob)] == [1, 1]

    await change_incident(chat, bot, check_at=now(), last_post_at=now() - timedelta(minutes=31))
    await showing(chat.cards, "Incident 1: the argument has ended")
    assert len(chat.cards()) == 3


@on_slack
async def test_a_thread_is_a_conversation_of_its_own(chat, bot):
    root = await chat.post(chat.admin, chat.general, CIVIL)
    await argue(chat, bot, reply_to=root)
    assert "heating up" in chat.cards()[-1] and wording.SLOW_MODE not in chat.cards.buttons()
    await showing(await fill_in(chat, wording.COOL_DOWN), wording.NOW_COOLED_DOWN)
    assert chat.posts(chat.general).messages()[0].payload["thread_ts"] == root.ts
    await flag(chat, bot, f"{STRIDENT} Out here.")
    assert "Case 4: flagged post" in chat.cards()[-1]


@on_discord
@pytest.mark.parametrize(("set_by_hand", "in_the_end"), [(None, 5), (120, 120)])
async def test_slow_mode_is_undone_across_a_restart(chat, bot, set_by_hand, in_the_end):
    channel = chat.sim.env.backend.get_channel(chat.general.id)
    await choose(chat, bot, actions=True)
    await argue(chat, bot)
    channel.rate_limit_per_user = 5
    await showing(await fill_in(chat, wording.SLOW_MODE), "You cannot set slow mode")
    await chat.empower()
    forms = [await chat.click_for_form(chat.admin, wording.SLOW_MODE) for _ in range(2)]
    await showing(await chat.submit(chat.admin, forms[0]), "Slow mode is on for 30 minutes")
    await showing(await chat.submit(chat.admin, forms[1], seconds="300"), wording.ALREADY_SLOW)
    await showing(chat.cards, "Slow mode is on, at 30 seconds")
    assert channel.rate_limit_per_user == 30

    channel.rate_limit_per_user = set_by_hand or 30
    await bot.restart()
    await change_incident(chat, bot, slow_until=now())
    await eventually(lambda: "Slow mode is on" not in chat.cards()[-1])
    assert channel.rate_limit_per_user == in_the_end


@pytest.mark.shipped
async def test_a_pile_on_names_who_is_attacked_and_has_a_timeline(chat, bot, visit, home):
    await choose(chat, bot, flags_attack="digest")
    bob, cy, di = [await chat.add_member(name) for name in ("bob", "cy", "di")]
    asked = await flag(chat, bot, "Which bus goes to the stadium?")
    await chat.post(bob, chat.general, INSULTS[0], reply_to=asked)
    await flag(chat, bot, "I only wanted the timetable.")
    await flag(chat, bot, AT_RISK, author=di)
    await flag(chat, bot, f"<@{chat.id_of(chat.alice)}> {INSULTS[1]}", author=cy)
    await flag(chat, bot, INSULTS[2], author=bob)
    [incident] = [card for card in chat.cards() if "Incident" in card]
    assert "a pile-on is" in incident and "3 of 3" in incident
    assert re.search(r"Being attacked\W+.*alice.*, by 2 members: bob, cy", incident)

    timeline = await showing(await chat.click(chat.admin, wording.TIMELINE), "page 1 of 1")
    async with visit(chat.admin) as admin:
        assert "timetable" not in (await admin.ask("GET", "incidents/2"))[1]
        _, page = await admin.ask("GET", "incidents/2?calm=1")
    for shown in (timeline, page):
        order = [shown.rindex(words) for words in ("idiot", "timetable", "moron", "loser")]
        assert order == sorted(order) and "my cat" not in shown
    assert b"timetable" not in stored_bytes(home)


@on_slack
@pytest.mark.shipped
async def test_two_who_quarrel_in_a_thread_are_not_attacking_who_began_it(chat, bot):
    await choose(chat, bot, incident_posts=9)
    root = await flag(chat, bot, "Which bus goes to the stadium?")
    for name, insult in zip(("bob", "cy", "di"), INSULTS, strict=True):
        assert not any("Incident" in card for card in chat.cards())
        await chat.post(await chat.add_member(name), chat.general, insult, reply_to=root)
        await bot.idle()
    assert "by 3 members" in chat.cards()[-1]


@on_slack
@pytest.mark.shipped
async def test_somebody_at_risk_is_named_in_no_incident_or_digest(chat, bot):
    bob, cy, di = [await chat.add_member(name) for name in ("bob", "cy", "dinah")]
    for author in (chat.admin, chat.alice):
        await flag(chat, bot, AT_RISK, author=author)
    for author, insult in zip((bob, cy), INSULTS, strict=False):
        await flag(chat, bot, f"<@{chat.alice}> {insult}", author=author)
    post = await flag(chat, bot, STRIDENT, author=di)
    await showing(chat.cards, "dinah")
    await chat.edit(di, post, AT_RISK)
    await bot.idle()
    [incident] = [card for card in chat.cards() if "Incident" in card or "Digest" in card]
    assert f"{wording.UNNAMED}, by 2 members" in incident and "dinah" not in incident


@pytest.mark.shipped
async def test_dismiss_all_leaves_a_smear(chat, bot):
    await argue(chat, bot)
    await flag(chat, bot, SMEAR)
    await showing(await fill_in(chat, wording.DISMISS_ALL, reason="civil"), "Cases dismissed: 3")
    assert [case.text for case in await bot.cases() if case.is_queued] == [SMEAR]


@on_discord
async def test_slow_mode_comes_on_by_itself_once_and_is_announced(chat, bot, monkeypatch):
    await chat.empower()
    await choose(chat, bot, automatic_slow_mode=True)
    monkeypatch.setattr("bot.features.incidents.jobs.now", chat.sim.env.now)
    await argue(chat, bot)
    channel = chat.sim.env.backend.get_channel(chat.general.id)
    [notice] = chat.posts(chat.general)()
    assert channel.rate_limit_per_user == 30 and "once in 30 seconds" in notice
    assert "alice" not in notice and "bob" not in notice
    await bot.restart()
    await change_incident(chat, bot, slow_until=now())
    await eventually(lambda: channel.rate_limit_per_user == 0)
    await flag(chat, bot, f"{STRIDENT} Again.")
    assert channel.rate_limit_per_user == 0 and len(chat.posts(chat.general)()) == 1


async def test_no_slow_mode_comes_on_slack_or_for_an_argument_long_past(chat, bot):
    """simcord dates its posts in the past, as the catch-up would find them."""
    await chat.empower()
    await choose(chat, bot, automatic_slow_mode=True)
    await argue(chat, bot)
    assert "Incident" in chat.cards()[-1] and "Slow mode is on" not in chat.cards()[-1]
    assert chat.posts(chat.general)() == []


@on_discord
async def test_a_deleted_thread_takes_its_cases_out_of_the_queue(chat, bot):
    thread = await chat.add_thread("topic")
    for text in (STRIDENT, THREAT):
        await chat.post(chat.alice, thread, text)
        await bot.idle()
    await flag(chat, bot, STRIDENT_LEFT)
    await chat.delete_channel(thread)
    await showing(chat.cards, POST_DELETED)
    found = [(case.post_state, case.is_queued) for case in await bot.cases()]
    assert found == [("deleted", False), ("deleted", True), ("flagged", True)]
