"""Tuning, the report and Try it, beside a running bot."""

import re
from html import unescape

import pytest

from core.clock import now
from storage import communities
from tests.support import rows
from tests.support.chats import showing
from tests.support.desk import choose, dismiss, flag
from tests.support.samples import STRIDENT, eventually, is_opinion
from tests.support.tuning import tuning

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


def policy_of(chat, bot):
    return bot.database.read(communities.policy_for, chat.community)


@on_slack
async def test_a_saved_setting_binds_the_running_bot(chat, bot, visit):
    post = "Has anyone seen my marmalade?"
    await flag(chat, bot, post)
    async with visit(chat.admin) as admin:
        edits = {"watched_phrases.watched_phrases": "marmalade", "previewed": "12"}
        assert "Settings saved." in (await (await tuning(admin)).save(edits)).page
    await flag(chat, bot, post)
    await flag(chat, bot, STRIDENT)
    assert [(case.text, case.reasons) for case in await bot.cases()] == [(post, ("phrase",))]


@on_slack
async def test_a_stale_tab_saves_only_its_edits_and_is_warned_of_a_conflict(chat, bot, visit):
    async with visit(chat.admin) as admin:
        stale = await tuning(admin)
        await choose(chat, bot, lapse_hours=5, watched_phrases=["newer"])
        await stale.save({"retention_days.retention_days": "20"})
        refused = await stale.save({"lapse_hours.lapse_hours": "9", "mode.mode": "nudge"})
        assert "lapses (Limits and retention) is now: 5." in refused.page
        policy = await policy_of(chat, bot)
        assert (policy.lapse_hours, policy.retention_days, policy.mode) == (5, 20, "review")

        saved = await refused.save({})
        policy = await policy_of(chat, bot)
        assert (policy.lapse_hours, policy.mode, policy.watched_phrases) == (9, "nudge", ("newer",))
        assert "Nothing was changed." in (await saved.save({})).page


async def test_a_moderator_is_somebody_who_exists(chat, bot, visit):
    crew = await chat.add_group("crew")
    await flag(chat, bot)
    await dismiss(chat)
    await showing(chat.cards, "Dismissed by admin")
    async with visit(chat.admin) as admin:
        tab = await tuning(admin)
        for field in ("moderator_members.members", "moderator_groups.groups"):
            for nobody in ("Morgan", "123456789012345678"):
                assert f'I cannot find "{nobody}"' in (await tab.save({field: nobody})).page
        assert not (await policy_of(chat, bot)).moderators

        people = {"moderator_members.members": f"@Admin, {chat.id_of(chat.alice)}"}
        tab = await tab.save(people | {"moderator_groups.groups": chat.id_of(crew)})
        assert {"admin", "alice", "crew"} <= set(re.findall(r"checked> <bdi>(\w+)", tab.page))
    moderators = (await policy_of(chat, bot)).moderators
    assert moderators.member_ids == {chat.id_of(chat.admin), chat.id_of(chat.alice)}


@on_slack
async def test_a_bar_leads_to_as_many_cases_as_it_counts(chat, bot, visit):
    others = (
        {"origin": "report", "reasons": ["report"]},
        {"post_state": "cleared"},
        {"status": "confirmed", "appeal_state": "open"},
        {"sent_at": rows.NOON.replace(day=6)},
    )
    made = (rows.case(community=chat.community, opened_at=now(), **it) for it in ({}, *others))
    await bot.database.write(rows.add, *made)
    await bot.database.write(rows.count, community=chat.community, flagged=2)
    await bot.database.write(
        rows.count, rows.MONDAY.replace(day=1), community=chat.community, scored=1
    )
    async with visit(chat.admin) as admin:
        _, report = await admin.ask("GET", "report?from=2026-03-02&to=2026-03-04")
        assert re.search(r">Open<.*<dd>(\d+)</dd>", report)[1] == "2"
        for bar in (' aria-label="The cases of the week', ">Open<"):
            _, queue = await admin.ask(
                "GET", unescape(re.search(f'href="([^"]+)"{bar}', report)[1])
            )
            assert queue.count('aria-label="Select case') == 2, bar


@on_slack
async def test_try_it_and_the_queue_answer_while_the_model_hangs(chat, bot, visit, hold):
    async with visit(chat.admin) as admin:

        async def shows(words):
            return words in (await admin.ask("GET", "try"))[1]

        release = hold(is_opinion)
        await admin.post("try/neutralize", text=STRIDENT)
        await eventually(lambda: shows("Hearing the four opinions."), pause=0.1)
        assert "Wait for the one" in (await admin.post("try/neutralize", text=STRIDENT))[1]
        assert "Would not be" in (await admin.post("try/place", text="Lunch at noon?"))[1]
        assert (await admin.ask("GET", "queue"))[0] == 200
        assert await shows("Hearing the four opinions.")
        release.set()
        await eventually(lambda: shows("The 4 opinions"), pause=0.1)
