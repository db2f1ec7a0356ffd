"""A card that can be decided without leaving it, members' reasons, and somebody at risk."""

from datetime import timedelta

import pytest

from core.clock import now
from storage.privacy.expiry import expire
from tests.support.chats import showing
from tests.support.desk import age, choose, click, dismiss, fill_in, flag
from tests.support.samples import ABUSIVE, CHAT, STRIDENT, THREAT, stored_bytes

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

HELPLINE = "https://example.org/help"


async def report(chat, member, post, reason):
    asked = await chat.message_action(member, post, "report")
    return await chat.click(member, reason, on=asked)


async def test_a_card_has_five_controls_chosen_by_its_reason(chat, bot):
    await chat.empower()
    await choose(chat, bot, actions=True, history=True)
    rex = await chat.add_member("rex", groups=[await chat.add_group("Regulars")])
    leading = {
        STRIDENT: "Send suggestion",
        ABUSIVE: "Delete post",
        THREAT: "Time out" if chat.name == "discord" else "Delete post",
    }
    for text, label in leading.items():
        await flag(chat, bot, text, author=rex)
        assert list(chat.cards.buttons()) == ["Confirm", "Dismiss", "Context", label, "More"]
        if text == STRIDENT:
            await showing(await fill_in(chat, "Warn"), "was warned")
    card = chat.cards()[-1]
    assert "Regulars" in card and "Case 1 · partisan · warning" in card
    assert ("A member for" in card) == (chat.name == "discord")
    await bot.idle()
    assert all(len(chat.buttons_of(each)) <= 5 for each in chat.cards.messages())


async def test_the_conversation_is_read_on_request_and_not_stored(chat, bot, home, visit):
    await chat.post(chat.admin, chat.general, "Who took my stapler to noon lunch?")
    post = await flag(chat, bot, ABUSIVE)
    await flag(chat, bot, "Back to <b>lunch</b>, please.", author=chat.admin)
    # simcord's posts all have one time, so a deleted one could not be placed among them.
    if chat.name == "slack":
        await chat.delete(chat.alice, post)
    around = await click(chat, "Context")
    shown = await showing(around, "the conversation")
    async with visit(chat.admin) as admin:
        assert "stapler" not in (await admin.ask("GET", "queue?case=1"))[1]
        _, page = await admin.ask("GET", "queue?case=1&context=1")
    for text in (shown, page.partition("The conversation")[2]):
        assert text.index("stapler") < text.index("vermin") < text.index("Back to")
    assert "<b>lunch" not in page and b"stapler" not in stored_bytes(home)
    await showing(await chat.click(chat.admin, "Confirm", on=around), "is confirmed")


@on_slack
async def test_no_conversation_is_shown_from_a_channel_that_has_become_shared(chat, bot):
    await flag(chat, bot, ABUSIVE)
    chat.slack.workspace.channels[chat.general].info["is_ext_shared"] = True
    await showing(await click(chat, "Context"), "no longer one whose posts I may show")


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_private_channels_conversation_is_only_for_its_members(chat, bot):
    bob = await chat.add_member("bob", sees_review=True)
    closed = await chat.add_channel("closed", private=True)
    await choose(chat, bot, channel=closed, watched=True)
    await chat.post(chat.admin, closed, ABUSIVE)
    await showing(await click(chat, "Context", by=bob), "only to its own members")
    await showing(await click(chat, "Context"), "the conversation")


async def test_a_reported_threat_that_the_model_missed_is_urgent_and_never_lapses(chat, bot):
    group = chat.id_of(await chat.add_group("on call"))
    await choose(chat, bot, threat_groups=[group])
    bob = await chat.add_member("bob")
    veiled, rude = [await flag(chat, bot, f"{CHAT} {end}") for end in ("Nice house.", "Not you.")]
    await showing(await report(chat, bob, rude, "Harassment"), "have your reason")
    await showing(await report(chat, bob, veiled, "A threat"), "as urgent")
    await bot.idle()
    await chat.edit(chat.alice, veiled, CHAT)
    await chat.delete(chat.alice, veiled)
    for number in (1, 2):
        await age(chat, bot, number, days=4)
    assert "Harassment" in await showing(chat.cards, "Case 1: lapsed")
    assert "Nice house." in await showing(chat.cards, "Case 2: URGENT, reported as a threat")
    await showing(await chat.command(chat.admin, "queue"), "Open cases: 1")
    assert chat.pings() == [group] and "bob" not in "".join(chat.cards())


@on_slack
async def test_an_urgent_report_reopens_a_dismissed_case_once(chat, bot):
    post = await flag(chat, bot)
    for status in ("open", "dismissed"):
        await showing(await dismiss(chat, containing=STRIDENT), "is dismissed")
        await showing(await report(chat, chat.admin, post, "A threat"), "as urgent")
        await bot.idle()
        assert (await bot.cases())[0].status == status


async def test_somebody_at_risk_gets_care_and_is_then_forgotten(chat, bot, home, visit):
    await choose(chat, bot, actions=True, history=True, helpline_link=HELPLINE)
    post = await flag(chat, bot, "Enjoy lunch, everyone. Somebody feed my cat.")
    await showing(await report(chat, chat.admin, post, "Somebody at risk"), HELPLINE)
    await bot.idle()
    card = await chat.cards.with_button("I have reached out")
    assert list(chat.buttons_of(card))[1:] == ["Not at risk", "Context", "Add a note"]
    async with visit(chat.admin) as admin:
        for text in (chat.text_of(card), (await admin.ask("GET", "queue"))[1]):
            assert HELPLINE in text and "You are not in trouble" in text
            assert "other cases" not in text
        assert "no sanction" in (await admin.post("queue?case=1", do="delete"))[1]

    await showing(await chat.press(chat.admin, card, "I have reached out"), "is closed")
    await showing(await chat.command(chat.admin, "history alice"), "None confirmed")
    await expire(bot.database, now() + timedelta(minutes=11))
    await showing(chat.cards, "expired or been erased")
    assert b"my cat" not in stored_bytes(home) and "alice" not in "".join(chat.cards())


@on_slack
async def test_reporting_ones_own_offence_as_a_risk_shields_nothing(chat, bot):
    await choose(chat, bot, actions=True)
    post = await flag(chat, bot)
    await showing(await report(chat, chat.alice, post, "Somebody at risk"), "as urgent")
    await showing(await fill_in(chat, "Warn", containing=STRIDENT), "was warned")
    assert "without contempt" in chat.directs(chat.alice)()[0]


@on_slack
async def test_calling_ones_own_post_a_risk_withdraws_no_sanction(chat, bot):
    await choose(chat, bot, actions=True, history=True)
    post = await flag(chat, bot, f"{CHAT} Not you.")
    await showing(await report(chat, chat.admin, post, "Harassment"), "have your reason")
    await bot.idle()
    await showing(await fill_in(chat, "Warn"), "was warned")
    await showing(await report(chat, chat.alice, post, "Somebody at risk"), "as urgent")
    await showing(await chat.click(chat.admin, "Not at risk"), "is closed")
    await expire(bot.database, now() + timedelta(minutes=11))
    await showing(await chat.command(chat.admin, "history alice"), "1 action")
