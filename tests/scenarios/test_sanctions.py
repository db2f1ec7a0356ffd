"""A sanction tells its author, can be appealed, and outlasts their erasure."""

import json
from datetime import timedelta

import pytest

from core.clock import now
from core.errors import RefusedError
from storage.communities.members import OptIn
from storage.privacy import erase_member
from storage.privacy.expiry import expire
from tests.support.chats import showing
from tests.support.desk import choose, click, dismiss, fill_in, flag, suggest, take_messages, told
from tests.support.samples import ABUSIVE, CHAT, STRIDENT, THREAT, stored_bytes

pytestmark = pytest.mark.usefixtures("watching", "acting")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

ROUTE = "write to appeals at example dot org"


@pytest.fixture
async def acting(chat, bot):
    await chat.empower()
    await choose(chat, bot, actions=True, history=True, appeal_route=ROUTE, incident_posts=100)


def timeout_of(chat):
    return chat.sim.env.backend.get_member(chat.sim.guild.id, chat.alice.id).timed_out_until


async def erase(chat):
    asked = await click(
        chat, "Erase my data", by=chat.alice, on=await chat.command(chat.alice, "privacy")
    )
    return await showing(await click(chat, "Erase it now", by=chat.alice, on=asked), "I erased")


async def test_a_warning_is_read_appealed_and_withdrawn(chat, bot):
    post = await flag(chat, bot)
    await showing(await fill_in(chat, "Warn", text="Stop that."), "was warned")
    messages = told(chat, chat.alice)
    [warning] = messages()
    assert all(part in warning for part in ("Stop that.", "without contempt", ROUTE))
    assert "traitors" not in warning and "admin" not in warning

    await chat.edit(chat.alice, post, CHAT)
    await bot.restart()
    await showing(await chat.click(chat.alice, "Read it", on=messages), STRIDENT)
    await chat.click(chat.alice, "This is wrong", on=messages, containing="Stop that.")
    await showing(chat.cards, "An appeal in case 1")
    await showing(await dismiss(chat, containing=STRIDENT), "is dismissed")
    assert "agree with you" in await showing(told(chat, chat.alice), "Your warning is withdrawn")
    await showing(await chat.command(chat.admin, "history alice"), "None confirmed")


async def test_the_author_of_a_deleted_post_is_told_and_can_read_it(chat, bot):
    await flag(chat, bot, ABUSIVE)
    await showing(await click(chat, "Delete post"), "The post is deleted")
    notice = await showing(told(chat, chat.alice), "deleted a post of yours")
    assert "Do not use slurs" in notice and "vermin" not in notice
    inbox = await chat.command(chat.alice, "inbox")
    await showing(inbox, ABUSIVE)
    await showing(await chat.command(chat.admin, "inbox"), "There are no")
    await chat.click(chat.alice, "This is wrong", on=inbox)
    await chat.click(chat.admin, "Confirm", containing="appealed")
    await showing(told(chat, chat.alice), "their decision stands")


@on_slack
async def test_a_lost_appeal_does_not_bar_one_against_a_later_sanction(chat, bot):
    await flag(chat, bot)
    await showing(await suggest(chat), "by direct message")
    directs = chat.directs(chat.alice)
    await chat.click(chat.alice, "This is wrong", on=directs)
    await chat.click(chat.admin, "Confirm", containing="appealed")
    await showing(directs, "their decision stands")
    await showing(await fill_in(chat, "Warn", containing=STRIDENT), "was warned")
    again = await chat.click(chat.alice, "This is wrong", on=directs, containing="A warning")
    await showing(again, "with the moderators")


@on_discord
async def test_an_upheld_appeal_lifts_a_timeout_if_the_moderator_could(chat, bot):
    bob = await chat.add_member("bob", sees_review=True)
    await flag(chat, bot, THREAT)
    await showing(await fill_in(chat, "Time out", minutes="1440"), "told why")
    directs = chat.directs(chat.alice)
    await showing(directs, "The timeout is for 1 day")
    await chat.click(chat.alice, "This is wrong", on=directs)
    refused = await chat.click(bob, "Dismiss", containing="appealed")
    assert "is dismissed" in await showing(refused, "The timeout still stands")
    await showing(directs, "Your timeout has not been lifted yet")
    assert timeout_of(chat)

    await showing(await chat.click(chat.admin, "Lift the timeout"), "The timeout is lifted")
    await showing(directs, "Your timeout is lifted")
    assert timeout_of(chat) is None


@on_discord
async def test_lifting_one_timeout_leaves_that_of_another_case(chat, bot):
    for text in (THREAT, ABUSIVE):
        await flag(chat, bot, text)
    for text, minutes in ((THREAT, "60"), (ABUSIVE, "1440")):
        await showing(await fill_in(chat, "Time out", containing=text, minutes=minutes), "told why")
    await showing(await chat.click(chat.admin, "Lift the timeout", containing=THREAT), "longer")
    await showing(await chat.click(chat.admin, "Lift the timeout", containing=ABUSIVE), "lifted")
    member = await chat.sim.client.get_guild(chat.sim.guild.id).fetch_member(chat.alice.id)
    assert timedelta() < member.timed_out_until - now() < timedelta(hours=1)


@on_discord
async def test_lifting_a_timeout_brings_back_none_that_was_ended_by_hand(chat, bot):
    for text in (THREAT, ABUSIVE):
        await flag(chat, bot, text)
    for text, minutes in ((THREAT, "60"), (ABUSIVE, "1440")):
        await showing(await fill_in(chat, "Time out", containing=text, minutes=minutes), "told why")
    member = await chat.sim.client.get_guild(chat.sim.guild.id).fetch_member(chat.alice.id)
    await member.timeout(None)
    await showing(await chat.click(chat.admin, "Lift the timeout", containing=THREAT), "lifted")
    assert timeout_of(chat) is None


@on_discord
async def test_a_ban_is_told_first_taken_back_if_refused_and_lifted(chat, bot, monkeypatch):
    bob = await chat.add_member("bob", sees_review=True)
    await flag(chat, bot, ABUSIVE)
    more = await click(chat, "More")
    await more.with_button("Warn")
    assert "Time out" in more.buttons() and "Ban" not in more.buttons()
    await flag(chat, bot, THREAT)
    await showing(await fill_in(chat, "Ban", by=bob), "You cannot ban members")
    directs, seen = chat.directs(chat.alice), []

    async def refuse(*_, **__):
        seen.extend(directs())
        raise RefusedError("No.")

    with monkeypatch.context() as patch:
        patch.setattr(chat.platform, "ban", refuse)
        await showing(await fill_in(chat, "Ban"), "Nothing changed")
    assert len(seen) == 1 and directs() == []

    await showing(await fill_in(chat, "Ban"), "The author is banned")
    [notice] = directs()
    assert chat.is_banned(chat.alice) and ROUTE in notice and "Do not threaten" in notice
    await chat.click(chat.admin, "Reopen", containing=THREAT)
    await showing(await dismiss(chat, containing=THREAT), "The ban is lifted")
    assert not chat.is_banned(chat.alice)


@on_discord
async def test_a_ban_from_the_console_respects_an_opt_out(chat, bot, visit):
    await take_messages(chat, bot, chat.alice, OptIn.OUT)
    for text in (THREAT, ABUSIVE):
        await flag(chat, bot, text)
    async with visit(chat.admin) as admin:
        assert "I ban only" in (await admin.post("queue?case=2", do="ban", ban="Go."))[1]
        _, page = await admin.post("queue?case=1", do="ban", ban="Go.")
        assert "No message reached the author" in page and chat.is_banned(chat.alice)
        assert "Lift the ban" in (await admin.ask("GET", "queue?case=1"))[1]
        await admin.post("queue?case=1", do="lift")
    assert not chat.is_banned(chat.alice) and chat.directs(chat.alice)() == []


@on_slack
async def test_the_record_of_a_sanction_outlives_erasure_but_not_retention(chat, bot, home):
    await flag(chat, bot)
    await showing(await fill_in(chat, "Warn", text="No more talk of traitors."), "was warned")
    answer = await erase(chat)
    await bot.idle()
    listed = await showing(await chat.command(chat.admin, "history alice"), "History: alice")
    assert "1 action" in listed and "partisan · warning" in listed and "A warning" in answer
    assert b"traitors" not in stored_bytes(home)
    await flag(chat, bot, ABUSIVE)
    assert "Erased or expired · partisan · warning" in chat.cards()[-1]

    privacy = await chat.command(chat.alice, "privacy")
    given = await chat.click(chat.alice, "Download my data", on=privacy)
    await showing(given, "Your data")
    [file] = chat.files_given(chat.alice, given).values()
    [kept] = json.loads(file)["sanctions_whose_cases_are_gone"]
    assert kept["action"] == "warned the author"

    await expire(bot.database, now() + timedelta(days=31))
    await showing(await chat.command(chat.admin, "history alice"), "None confirmed")


@on_slack
async def test_the_operators_erasure_takes_the_record_too(chat, bot, home):
    await flag(chat, bot)
    await showing(await fill_in(chat, "Warn"), "was warned")
    await erase(chat)
    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    await showing(await chat.command(chat.admin, "history alice"), "No member of that name")
