import json
import logging
from datetime import timedelta

import pytest
from pydantic import SecretStr

from bot import wording
from bot.features.privacy import wording as privacy_wording
from bot.features.privacy.download import FILENAME
from bot.features.review.wording import CLOSED
from core.clock import now
from storage import communities
from storage.communities import members
from storage.privacy.expiry import expire
from tests.support.chats import showing
from tests.support.desk import choose, flag, suggest, take_messages
from tests.support.samples import (
    CIVIL,
    OPINION,
    REWRITE,
    STRIDENT,
    STRIDENT_LEFT,
    eventually,
    stored_bytes,
)

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

SUGGESTION = "Perhaps say that these levies seem unwise."


async def press(chat, member, *labels):
    replies = await chat.command(member, "privacy")
    for label in labels:
        replies = await chat.click(member, label, on=replies)
    return replies


async def erase(chat, member):
    replies = await press(chat, member, privacy_wording.ERASE, privacy_wording.ERASE_NOW)
    return await showing(replies, privacy_wording.ERASED_TITLE)


def found_in(home, *texts):
    stored = stored_bytes(home)
    return [text for text in texts if text.encode() in stored]


async def test_the_card_says_what_is_kept_and_switches_messages(chat, bot):
    await choose(chat, bot, retention_days=3)
    card = await showing(await press(chat, chat.alice), "for 3 days")
    assert "127.0.0.1" in card and privacy_wording.UNENCRYPTED in card
    assert (privacy_wording.MESSAGES_ON in card) == (chat.name == "slack")

    switch = wording.OPT_OUT if chat.name == "slack" else wording.OPT_IN
    await showing(await press(chat, chat.alice, switch), privacy_wording.MESSAGES)
    gets = await bot.database.read(members.may_message, chat.community, chat.id_of(chat.alice))
    assert gets == (chat.name == "discord")


async def test_a_download_holds_the_members_own_data_and_nobody_elses(chat, bot):
    post = await flag(chat, bot)
    await showing(await suggest(chat, text=SUGGESTION), "uggestion")
    await chat.post(chat.admin, chat.general, STRIDENT_LEFT, reply_to=post)
    await showing(await chat.neutralize(chat.alice, CIVIL), REWRITE)
    await bot.idle()

    replies = await press(chat, chat.alice, privacy_wording.DOWNLOAD)
    await showing(replies, privacy_wording.DOWNLOAD_TITLE)
    content = chat.files_given(chat.alice, replies)[FILENAME].decode()
    data = json.loads(content)
    assert [(c["text"], c["suggestion"]) for c in data["cases"]] == [(STRIDENT, SUGGESTION)]
    assert [request["text"] for request in data["neutralize_requests"]] == [CIVIL]
    assert data["your_posts_held_with_other_members_data"] == [STRIDENT]
    assert not any(other in content for other in (STRIDENT_LEFT, "admin", chat.id_of(chat.admin)))


async def test_erasure_reaches_the_files_and_the_cards(chat, bot, llm, home):
    alice = chat.id_of(chat.alice)
    await take_messages(chat, bot, chat.alice)
    post = await flag(chat, bot)
    await showing(await suggest(chat, text=SUGGESTION), "direct message")
    await chat.click(chat.alice, "This is wrong", on=chat.directs(chat.alice))
    await showing(await chat.neutralize(chat.alice, CIVIL), REWRITE)
    await showing(await chat.message_action(chat.admin, post, "neutralize"), REWRITE)
    await bot.idle()
    llm.rewrite = "I think the tax cuts are harming workers."
    await chat.post(chat.admin, chat.general, STRIDENT_LEFT, reply_to=post)
    await bot.idle()
    theirs = [STRIDENT, SUGGESTION, CIVIL, REWRITE, OPINION, "alice", alice]
    assert found_in(home, *theirs) == theirs and STRIDENT in chat.cards()[-1]
    counts = await bot.counts()

    assert "I erased 4 texts" in await erase(chat, chat.alice)
    await bot.idle()
    # The direct conversation's id holds hers, and goes only once the message there is redrawn.
    assert found_in(home, *theirs, STRIDENT_LEFT) in ([STRIDENT_LEFT], [alice, STRIDENT_LEFT])
    await eventually(lambda: not found_in(home, alice))
    erased, appeal, reply = chat.cards()
    assert CLOSED in erased and STRIDENT_LEFT in reply
    assert not any(words in erased + appeal + reply for words in theirs)
    assert [case.status for case in await bot.cases()] == ["closed", "open"]
    assert await bot.counts() == counts

    await chat.redeliver(post)
    await bot.idle()
    assert privacy_wording.NOTHING_TO_ERASE in await erase(chat, chat.alice)


@pytest.mark.parametrize("stage", ["score", "write"])
async def test_work_in_flight_writes_nothing_back(chat, bot, llm, home, hold, stage):
    post = await flag(chat, bot, CIVIL)
    llm.requests.clear()
    release = hold(lambda request: request.kind == stage)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await chat.post(chat.admin, chat.general, STRIDENT_LEFT, reply_to=post)
    if stage == "write":
        # Before a second held batch of opinions takes the connections that scoring needs.
        await showing(chat.cards, STRIDENT)
        await showing(chat.cards, STRIDENT_LEFT)
    await chat.neutralize(chat.alice, f"{STRIDENT} Again!")
    await eventually(lambda: any(request.kind == stage for request in llm.requests))
    await erase(chat, chat.alice)

    release.set()
    await bot.idle()
    await bot.restart()
    assert not found_in(home, "traitors", "alice")
    assert "traitors" not in "".join(chat.cards())
    assert [case.text for case in await bot.cases() if case.text or case.result] == [STRIDENT_LEFT]


async def test_a_quote_is_dropped_when_its_author_is_erased_during_scoring(chat, bot, llm, hold):
    post = await flag(chat, bot, CIVIL)
    release = hold(lambda request: "crooks" in request.text)
    await chat.post(chat.admin, chat.general, STRIDENT_LEFT, reply_to=post)
    await eventually(lambda: any("crooks" in request.text for request in llm.requests))
    await erase(chat, chat.alice)
    release.set()
    assert CIVIL not in await showing(chat.cards, STRIDENT_LEFT)
    [case] = await bot.cases()
    assert (case.reply_to_text, case.reply_to_author_id) == (None, None)


async def test_case_text_expires_and_the_counts_stay(chat, bot, home):
    await flag(chat, bot)
    await expire(bot.database, now() + timedelta(days=29))
    assert found_in(home, STRIDENT)

    await expire(bot.database, now() + timedelta(days=31))
    assert not found_in(home, STRIDENT, REWRITE, OPINION, "alice", chat.id_of(chat.alice))
    assert STRIDENT not in await showing(chat.cards, CLOSED)
    assert await bot.counts() == {"flagged": 1}


@on_slack
async def test_a_revoked_token_erases_nothing_but_an_uninstall_does(chat, bot, home):
    await flag(chat, bot)
    for event, remains in (("tokens_revoked", True), ("app_uninstalled", False)):
        await chat.slack.wait_until_acknowledged(await chat.slack.event(event))
        await expire(bot.database, now() + timedelta(days=8))
        assert bool(await bot.database.read(communities.known)) == remains
        assert bool(found_in(home, STRIDENT)) == remains


async def test_an_encrypted_bot_works_and_neither_files_nor_logs_hold_text(chat, bot, home, caplog):
    key = "a key of respectable length"
    for package in ("adapters", "bot", "core", "storage"):
        caplog.set_level(logging.DEBUG, package)
    await flag(chat, bot)
    await bot.restart(encryption_key=SecretStr(key))
    await showing(await suggest(chat, text=SUGGESTION), "uggestion")
    await flag(chat, bot, STRIDENT_LEFT)
    await showing(await chat.command(chat.alice, "inbox"), STRIDENT)
    await showing(await press(chat, chat.alice), privacy_wording.ENCRYPTED)

    private = (STRIDENT, STRIDENT_LEFT, SUGGESTION, REWRITE, OPINION, "alice", key)
    assert not found_in(home, *private)
    assert not any(words in caplog.text for words in private)
