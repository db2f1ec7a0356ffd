import pytest

from bot.chat.cases import SUGGESTION_FATES
from bot.features.authors import wording
from storage.communities.members import OptIn
from storage.privacy import erase_member
from storage.tables import AppealState, SuggestionState
from tests.support.chats import showing
from tests.support.desk import age, choose, dismiss, flag, suggest, take_messages
from tests.support.samples import ABUSIVE, REWRITE, STRIDENT, STRIDENT_LEFT

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

EDITED = "Perhaps: I think taxes are too high. <!channel> @everyone"


@pytest.mark.shipped
async def test_a_suggestion_is_edited_sent_appealed_and_answered(chat, bot):
    await take_messages(chat, bot, chat.alice)
    await flag(chat, bot)
    directs = chat.directs(chat.alice)
    assert directs() == []
    form = await chat.click_for_form(chat.admin, "Send suggestion")
    second_form = await chat.click_for_form(chat.admin, "Send suggestion")
    assert chat.form_values(form) == {"text": [REWRITE]}
    await showing(await chat.submit(chat.admin, form, text=EDITED), "by direct message")
    await showing(await chat.submit(chat.admin, second_form), "gets only one")
    [suggestion] = directs()
    shown = EDITED.replace("<!channel>", "@channel")
    assert all(part in suggestion for part in (shown, STRIDENT, wording.WHY_MODERATOR))
    assert "admin" not in suggestion and "Right" not in suggestion

    await chat.click(chat.admin, "Confirm")
    await bot.restart()
    await showing(await chat.click(chat.alice, "This is wrong", on=directs), "with the moderators")
    await showing(chat.cards, "Case 1: appealed")
    await showing(await chat.command(chat.admin, "queue"), "appealed")
    await showing(await dismiss(chat), "is dismissed")
    await bot.idle()
    suggestion, outcome = directs()
    assert all(wording.APPEALS[AppealState.UPHELD] in text for text in (suggestion, outcome))

    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    await bot.idle()
    assert wording.SUGGESTION_ERASED in directs()[0] and "taxes" not in "".join(directs())
    assert (await bot.cases())[0].direct_channel_id is None


async def test_a_member_who_takes_no_messages_has_the_inbox(chat, bot):
    await take_messages(chat, bot, chat.alice, OptIn.OUT)
    for text in (STRIDENT, STRIDENT_LEFT):
        await flag(chat, bot, text)
        await showing(await suggest(chat), SUGGESTION_FATES[SuggestionState.INBOX])
    await showing(await chat.command(chat.admin, "inbox"), wording.INBOX_EMPTY)

    inbox = await chat.command(chat.alice, "inbox")
    await showing(inbox, STRIDENT_LEFT)
    older = await chat.click(chat.alice, "Older", on=inbox)
    await chat.click(chat.alice, "This is wrong", on=older, containing=STRIDENT)
    await showing(await chat.click(chat.admin, "Confirm", containing="appealed"), "is confirmed")
    await bot.idle()
    older = await chat.click(chat.alice, "Older", on=await chat.command(chat.alice, "inbox"))
    await showing(older, wording.APPEALS[AppealState.REJECTED])
    assert list(older.buttons()) == ["Newer"] and chat.directs(chat.alice)() == []
    await showing(chat.whispers(chat.alice), wording.APPEALS[AppealState.REJECTED])


async def test_nudge_mode_messages_the_author_once_per_cooldown(chat, bot):
    await choose(chat, bot, channel=chat.general, mode="nudge")
    await take_messages(chat, bot, chat.alice)
    for text in (ABUSIVE, STRIDENT, STRIDENT_LEFT):
        await flag(chat, bot, text)
    await bot.restart()
    await bot.idle()
    [nudge] = chat.directs(chat.alice)()
    assert STRIDENT in nudge and REWRITE in nudge and wording.WHY_NUDGE in nudge
    assert [case.suggestion_state for case in await bot.cases()] == [None, "direct", None]
    assert "Nudge mode offered it" in chat.cards()[1]

    await showing(
        await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice)), "appeal"
    )
    await age(chat, bot, 2, hours=73)
    await showing(chat.directs(chat.alice), wording.APPEALS[AppealState.LAPSED])


async def test_shadow_mode_only_records(chat, bot):
    await choose(chat, bot, mode="shadow")
    await take_messages(chat, bot, chat.alice)
    post = await flag(chat, bot)
    assert [case.status for case in await bot.cases()] == ["recorded"]
    assert chat.cards() == chat.directs(chat.alice)() == []
    await showing(await chat.command(chat.admin, "queue"), "No case is waiting")

    await chat.message_action(chat.admin, post, "report")
    await showing(chat.cards, STRIDENT)
    assert [(case.status, case.origin) for case in await bot.cases()] == [("open", "flag")]


@on_slack
@pytest.mark.parametrize(
    ("fault", "state", "arrived"),
    [("lost_answer", SuggestionState.UNCERTAIN, 1), ("cannot_dm_bot", SuggestionState.TOLD, 0)],
)
async def test_a_troubled_direct_message_is_never_sent_again(chat, bot, fault, state, arrived):
    await flag(chat, bot)
    chat.slack.fail_next("chat.postMessage", fault)
    await showing(await suggest(chat), SUGGESTION_FATES[state])
    await bot.restart()
    await bot.idle()
    assert len(chat.directs(chat.alice)()) == arrived
    await showing(await chat.command(chat.alice, "inbox"), REWRITE)


async def test_the_review_channel_is_told_of_an_appeal_once(chat, bot):
    await take_messages(chat, bot, chat.alice)
    await flag(chat, bot)
    await showing(await suggest(chat), "by direct message")
    await bot.idle()
    if chat.name == "slack":
        chat.slack.fail_next("chat.postMessage", "lost_answer")
    await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice))
    await showing(chat.cards, "Case 1: appealed")

    opened = await chat.click(chat.admin, "Case 1")
    await showing(await chat.click(chat.admin, "Confirm", on=opened), "is confirmed")
    await bot.idle()
    _, notice = chat.cards()
    assert "An appeal in case 1" in notice
    assert not any(word in notice for word in ("alice", "traitors"))
