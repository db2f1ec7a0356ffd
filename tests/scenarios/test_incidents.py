"""An argument is one incident."""

from datetime import timedelta
from itertools import cycle

import pytest

from bot.features.incidents import wording
from core.clock import now
from storage.tables import Digest
from tests.support.chats import showing
from tests.support.desk import choose, fill_in, flag, take_messages
from tests.support.samples import CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT, THREAT, eventually

pytestmark = pytest.mark.usefixtures("watching")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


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
    report = await showing(await chat.command(chat.admin, "report all"), "Is it getting better?")
    assert all(f"{line}: 1" in report for line in ("Threats", "Abusive posts", "Incidents"))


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
