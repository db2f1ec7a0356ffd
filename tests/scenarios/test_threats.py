"""A threat is urgent, and evidence holds."""

import asyncio
import json

import pytest

from bot.features.review import wording
from storage.privacy import erase_member
from storage.privacy.expiry import expire
from tests.support.chats import showing
from tests.support.desk import age, choose, dismiss, fill_in, flag
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import ABUSIVE, CHAT, CIVIL, STRIDENT, STRIDENT_LEFT, THREAT, eventually

pytestmark = pytest.mark.usefixtures("watching")

RIFLE = "I know where you live and I am coming tonight with my rifle"


async def on_call(chat, bot):
    group = chat.id_of(await chat.add_group("on call"))
    await choose(chat, bot, threat_groups=[group])
    return group


async def test_a_threat_passes_the_cap_and_an_outage_and_pings_thrice_a_cooldown(chat, bot, llm):
    group = await on_call(chat, bot)
    await choose(chat, bot, cards_per_hour=1)
    for text in (STRIDENT, STRIDENT_LEFT, ABUSIVE):
        await flag(chat, bot, text)
    assert len(chat.cards()) == 3 and "Case 3: abusive post" in chat.cards()[2]
    assert chat.pings() == []

    llm.fault = http_error(401)
    for number in (4, 5, 6, 7):
        await chat.post(chat.alice, chat.general, RIFLE)
        assert RIFLE in await showing(chat.cards, f"Case {number}: URGENT, a threat")
    assert chat.pings() == [group] * 3
    queue = await chat.command(chat.admin, "queue")
    await showing(queue, "Open cases: 7")
    assert list(queue.buttons())[:5] == ["Case 4", "Case 5", "Case 6", "Case 7", "Case 3"]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_threat_goes_ahead_of_a_backlog_of_cards(chat, bot, monkeypatch):
    monkeypatch.setattr("bot.jobs.lanes.JOBS_IN_A_LANE", 4)
    with chat.slack.holding("chat.postMessage"):
        for number in range(12):
            await chat.post(chat.alice, chat.general, f"{ABUSIVE} Take {number}.")

        async def all_are_cases():
            return len(await bot.cases()) == 12

        await eventually(all_are_cases)
        await chat.post(chat.alice, chat.general, RIFLE)
    await bot.idle()
    assert [RIFLE in card for card in chat.cards()].index(True) <= 2


@pytest.mark.parametrize("is_on", [True, False])
async def test_shadow_mode_has_a_switch_for_threats(chat, bot, is_on):
    await choose(chat, bot, mode="shadow", threats_in_shadow=None if is_on else False)
    for text in (ABUSIVE, THREAT):
        await flag(chat, bot, text)
    assert [THREAT in card for card in chat.cards()] == [True] * is_on


async def test_neither_an_edit_nor_a_deletion_nor_time_takes_a_threat_away(chat, bot):
    post = await flag(chat, bot, THREAT)
    await chat.edit(chat.alice, post, CHAT)
    assert THREAT in await showing(chat.cards, CHAT)
    await chat.delete(chat.alice, post)
    assert THREAT in await showing(chat.cards, wording.POST_DELETED)
    await age(chat, bot, 1, days=40)
    await expire(bot.database)
    assert THREAT in await showing(await chat.command(chat.admin, "queue"), "Open cases: 1")

    await showing(await chat.click(chat.admin, "Confirm"), "is confirmed")
    assert THREAT not in await showing(chat.cards, "Case 1: closed")


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_threat_that_is_edited_at_once_is_still_seen(chat, bot):
    post = await chat.slack.post(chat.alice, chat.general, THREAT)
    await asyncio.gather(
        chat.edit(chat.alice, post, CHAT), chat.post(chat.admin, chat.general, CHAT)
    )
    assert THREAT in await showing(chat.cards, CHAT)


async def test_a_confirmed_post_that_is_edited_into_a_threat_sounds_the_alarm(chat, bot):
    group = await on_call(chat, bot)
    post = await flag(chat, bot, ABUSIVE)
    await showing(await chat.click(chat.admin, "Confirm"), "is confirmed")
    await chat.edit(chat.alice, post, THREAT)
    await showing(chat.cards, "Case 1 has changed: URGENT, a threat")
    await bot.idle()
    card, _ = chat.cards()
    assert "URGENT" in card and THREAT in card and ABUSIVE in card
    assert chat.pings() == [group] and (await bot.cases())[0].status == "open"


async def test_a_members_erasure_holds_abuse_and_says_so_and_the_operators_does_not(chat, bot):
    await flag(chat, bot, THREAT)
    await showing(await chat.click(chat.admin, "Confirm"), "is confirmed")
    for text in (ABUSIVE, STRIDENT):
        await flag(chat, bot, text)
    asked = await chat.click(
        chat.alice, "Erase my data", on=await chat.command(chat.alice, "privacy")
    )
    told = await showing(await chat.click(chat.alice, "Erase it now", on=asked), "I erased 1 text")
    assert "2 posts of yours" in told and "as evidence" in told and told.count("is held until") == 2
    assert [case.text for case in await bot.cases()] == [THREAT, ABUSIVE, None]
    given = await chat.click(
        chat.alice, "Download my data", on=await chat.command(chat.alice, "privacy")
    )
    await showing(given, "Your data")
    [file] = chat.files_given(chat.alice, given).values()
    assert [case["text"] for case in json.loads(file)["cases"]] == [THREAT, ABUSIVE]

    await dismiss(chat, containing=ABUSIVE)
    await showing(chat.cards, "Case 2: closed")
    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    assert [case.text for case in await bot.cases()] == [None] * 3


async def test_a_post_that_the_provider_refuses_goes_to_moderators_unscored(chat, bot, llm):
    llm.fault = lambda request: REFUSAL if "unspeakable" in request.text else None
    await flag(chat, bot, "The government is unspeakable.")
    [card] = chat.cards()
    assert "could not be scored" in card and "unspeakable" in card
    await showing(await chat.command(chat.admin, "queue unscored"), "match: 1")

    post = await flag(chat, bot)
    await showing(await dismiss(chat, containing=STRIDENT), "is dismissed")
    await chat.edit(chat.alice, post, "Now it is unspeakable too.")
    await chat.cards.with_button("Confirm", "unspeakable too")


async def test_no_decision_for_all_includes_abuse(chat, bot):
    bob = await chat.add_member("bob")
    for text, author in ((CIVIL, bob), (STRIDENT, chat.alice), (ABUSIVE, bob), (THREAT, bob)):
        await flag(chat, bot, text, author=author)
    await showing(await fill_in(chat, "Dismiss all", reason="civil"), "Cases dismissed: 1")
    assert [case.status for case in await bot.cases()] == ["dismissed", "open", "open"]
