"""A community's own rules, and members being heard."""

import pytest

from bot.chat.cases import SUGGESTION_FATES
from bot.features.authors import wording as authors_wording
from bot.features.review import wording
from storage.tables import SuggestionState
from tests.support.chats import showing
from tests.support.desk import choose, dismiss, fill_in, flag, suggest, take_messages
from tests.support.samples import ABUSIVE, CHAT, CIVIL, REWRITE, STRIDENT, THREAT

pytestmark = pytest.mark.usefixtures("watching")


async def test_phrases_are_allowed_and_watched(chat, bot):
    saved = await fill_in(
        chat,
        "Our own rules",
        on=await chat.command(chat.admin, "settings"),
        allowed_phrases=' "The  Traitors" \n\n',
        watched_phrases="lunch money",
    )
    await showing(saved, "Settings saved")
    await flag(chat, bot, "Is anyone in government watching the TRAITORS tonight?")
    await flag(chat, bot, "The lunch moneylender is here.")
    assert chat.cards() == []
    await flag(chat, bot, f"The Traitors is on. {ABUSIVE}")
    await flag(chat, bot, "Hand over your **Lunch**  money")
    shielded, watched = chat.cards()
    assert "abusive post" in shielded and "the watched phrase “Lunch money”" in watched


async def test_a_bad_link_to_the_rules_saves_nothing(chat, bot):
    settings = await chat.command(chat.admin, "settings")
    form = await chat.click_for_form(chat.admin, "Our own rules", on=settings)
    await showing(await chat.submit(chat.admin, form, rules_link="javascript:x"), "the whole link")
    if chat.name == "slack":
        assert form.is_open and list(form.errors) == ["rules_link"]
        await showing(await chat.submit(chat.admin, form, rules_link="https://a.example"), "saved")


async def test_a_dismissed_text_is_not_flagged_again_unless_it_is_a_threat(chat, bot):
    await flag(chat, bot)
    dismissed = await dismiss(chat)
    allowed = await chat.click(chat.admin, "Don't flag case 1's text again", on=dismissed)
    await showing(allowed, "will not be flagged again")
    for copy in (STRIDENT.replace("Those", "THOSE "), f"{STRIDENT}!", f"“{STRIDENT[:-1]}”?"):
        await flag(chat, bot, copy)
    assert len(await bot.cases()) == 1
    await showing(await chat.click(chat.admin, "Undo case 1", on=allowed), "stays dismissed")
    await flag(chat, bot)
    assert len(await bot.cases()) == 2

    await flag(chat, bot, THREAT)
    dismissed = await dismiss(chat, containing="URGENT")
    await showing(dismissed, "is dismissed")
    assert not any(label.startswith("Don't flag") for label in dismissed.buttons())


async def test_politics_is_privately_pointed_elsewhere_once(chat, bot):
    other = chat.id_of(chat.other)
    await choose(chat, bot, channel=chat.general, politics_channel=other)
    await flag(chat, bot, "Does anyone know a good plumber?")
    told = chat.directs(chat.alice) if chat.name == "slack" else chat.whispers(chat.alice)
    assert told() == []
    for text in (CIVIL, f"{CIVIL} Really."):
        await flag(chat, bot, text)
    [pointer] = told()
    assert f"Please use <#{other}>" in pointer
    assert chat.cards() == chat.posts(chat.general)() == []


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_member_with_default_settings_is_told_in_a_private_thread(chat, bot):
    await flag(chat, bot)
    await showing(await suggest(chat), SUGGESTION_FATES[SuggestionState.TOLD])
    whispers = chat.whispers(chat.alice)
    [notice] = whispers()
    assert "traitors" not in notice and chat.directs(chat.alice)() == []
    await showing(await chat.click(chat.alice, "Read it", on=whispers), REWRITE)


async def test_an_appeal_and_a_report_take_a_few_words(chat, bot):
    await take_messages(chat, bot, chat.alice)
    await flag(chat, bot)
    await showing(await suggest(chat), "by direct message")
    appealed = await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice))
    await showing(appealed, "with the moderators")
    directs = chat.directs(chat.alice)
    sent = await fill_in(chat, "Add a few words", by=chat.alice, on=directs, text="It was a quote.")
    await showing(sent, authors_wording.WORDS_SENT)
    await showing(chat.cards, "It was a quote.")

    bob = await chat.add_member("bob")
    insult = await flag(chat, bot, f"{CHAT} Not you, Bob.")
    reported = await chat.message_action(bob, insult, "report")
    reported = await chat.click(bob, "Harassment", on=reported)
    await fill_in(chat, "Add a few words", by=bob, on=reported, text="She keeps doing this.")
    await showing(chat.cards, "She keeps doing this.")
    card = await showing(chat.cards, wording.NOT_PARTISAN)
    assert "already neutral" not in card and "bob" not in card
