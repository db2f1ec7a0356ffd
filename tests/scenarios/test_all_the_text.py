"""A post's words are read in any form, and the bot is no way around a server's rules."""

import discord
import pytest

from bot.features.neutralize import wording
from bot.features.review import wording as review_wording
from storage import communities
from storage.tables import Notice, PostingState
from storage.tables.base import is_set
from tests.support.chats import showing
from tests.support.desk import choose, fill_in
from tests.support.file_host import FileHost
from tests.support.provider import http_error
from tests.support.samples import CHAT, REWRITE, STRIDENT, eventually

pytestmark = pytest.mark.usefixtures("watching")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

FILE = {"id": "5", "filename": "a.png", "size": 9, "url": "none", "proxy_url": "none"}
SNAPSHOT = {"type": 0, "content": "", "attachments": [], "timestamp": "2025-01-01T00:00:00+00:00"}
SNAPSHOT |= {"edited_timestamp": None, "flags": 0}
POLL = {"expiry": "2030-01-01T00:00:00+00:00", "allow_multiselect": False, "layout_type": 1}
DISCORD_POSTS = {
    "a poll's question": {"poll": POLL | {"question": {"text": STRIDENT}, "answers": []}},
    "a poll's answer": {
        "poll": POLL
        | {
            "question": {"text": "Who?"},
            "answers": [{"answer_id": 1, "poll_media": {"text": STRIDENT}}],
        }
    },
    "an image's description": {"attachments": [FILE | {"description": STRIDENT}]},
    "a forwarded embed": {
        "message_reference": {"type": 1, "message_id": "3", "channel_id": "4"},
        "message_snapshots": [{"message": SNAPSHOT | {"embeds": [{"description": STRIDENT}]}}],
    },
    "a new thread's name": {"type": 18, "content": STRIDENT},
}


async def deliver(chat, channel, message_id=10**18, **fields):
    """Hand the client a payload of a kind that simcord cannot make."""
    author = {"id": str(chat.alice.id), "username": "alice", "discriminator": "0", "avatar": None}
    payload = SNAPSHOT | {"id": str(message_id), "author": author, "embeds": [], "pinned": False}
    payload |= {"tts": False, "mention_everyone": False, "mentions": [], "mention_roles": []}
    client = chat.sim.client
    place = client.get_channel(channel.id)
    await client.on_message(
        discord.Message(state=client._connection, channel=place, data=payload | fields)
    )


@on_discord
async def test_polls_descriptions_forwards_and_thread_names_are_read(chat, bot):
    for number, fields in enumerate(DISCORD_POSTS.values()):
        await deliver(chat, chat.general, 10**18 + number, **fields)
    await deliver(chat, chat.general, 10**18 - 1, content=CHAT, embeds=[{"title": STRIDENT}])
    await bot.idle()
    assert [STRIDENT in case.text for case in await bot.cases()] == [True] * len(DISCORD_POSTS)


@on_discord
async def test_a_forums_titles_and_a_voice_channels_chat_are_read(chat, bot):
    forum, voice = (
        chat.sim.guild.create_forum_channel("ideas"),
        chat.sim.guild.create_voice_channel("talk"),
    )
    await chat.sim.env.settle()
    form = await chat.open_form(chat.admin, "setup")
    await showing(await chat.submit(chat.admin, form, watched=[forum, voice]), "Set-up saved")
    assert len(await bot.database.read(communities.watched_channels, chat.community)) == 2
    with chat.sim.env.time_context():
        await chat.sim.client.get_channel(forum.id).create_thread(name=STRIDENT, content=CHAT)
    await chat.sim.env.settle()
    [thread] = forum.threads
    edited = "2026-01-02T00:00:00+00:00"
    await deliver(chat, thread, thread.id, content="See the title.", edited_timestamp=edited)
    await deliver(chat, voice, content=f"{STRIDENT} Hear me?")
    await bot.idle()
    # The two are scored at once, so either may have the first case.
    texts = sorted(case.text for case in await bot.cases())
    assert texts == [f"{STRIDENT}\n\nSee the title.", f"{STRIDENT} Hear me?"]


@on_discord
async def test_a_long_paste_is_read_up_to_a_limit(chat, bot, monkeypatch, caplog):
    with FileHost() as host:
        monkeypatch.setattr("adapters.discord.platform.FILE_HOSTS", (host.url,))
        for number, content in enumerate((STRIDENT, STRIDENT * 10_000)):
            url = host.serve(f"{host.url}/{number}/message.txt", content.encode())
            paste = FILE | {"filename": "message.txt", "url": url}
            await deliver(chat, chat.general, 10**18 + number, attachments=[paste])
    await bot.idle()
    assert [case.text for case in await bot.cases()] == [STRIDENT]
    assert "was not read. It is over 400,000 bytes" in caplog.text


@on_discord
@pytest.mark.parametrize("has_a_case_first", [True, False])
async def test_a_proxied_post_keeps_its_case(chat, bot, has_a_case_first):
    original = await chat.post(chat.alice, chat.general, f"k: {STRIDENT}")
    if has_a_case_first:
        await bot.idle()
    copy = await chat.sim.guild.create_webhook(chat.general).send(STRIDENT)
    await chat.delete(chat.alice, original)
    await bot.idle()
    [case], [card] = await bot.cases(), chat.cards()
    assert (case.message_id, case.author_id) == (str(copy.id), str(chat.alice.id))
    assert review_wording.POST_DELETED not in card and REWRITE in card
    assert (await bot.counts())["flagged"] == 1


@on_slack
async def test_a_table_and_a_persons_post_through_an_app_are_read(chat, bot):
    rich = {"type": "rich_text", "elements": [{"elements": [{"type": "text", "text": STRIDENT}]}]}
    table = {"type": "table", "rows": [[{"type": "raw_text", "text": "View"}, rich]]}
    for text, fields in (
        ("My notes", {"attachments": [{"blocks": [table]}]}),
        (STRIDENT, {"bot_id": "B07", "app_id": "A07"}),
    ):
        post = await chat.slack.post(chat.alice, chat.general, text, **fields)
        await chat.slack.wait_until_acknowledged(post)
        await bot.idle()
    await chat.post_as_bot(chat.general, STRIDENT)
    await bot.idle()
    assert [case.text for case in await bot.cases()] == [f"My notes\n\nView | {STRIDENT}", STRIDENT]


@pytest.mark.shipped
async def test_a_reported_post_that_is_deleted_is_not_scored(chat, bot, llm):
    llm.fault = http_error(401)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, "The model is not answering")
    post = await chat.post(chat.alice, chat.general, CHAT)
    await showing(await chat.message_action(chat.admin, post, "report"), "have this post")
    await chat.delete(chat.alice, post)
    llm.fault = None
    await showing(chat.cards, REWRITE)
    await bot.idle()
    assert not any("lunch" in request.post for request in llm.requests if request.kind == "score")


@on_slack
async def test_a_report_from_a_group_conversation_is_answered(chat, bot):
    group = chat.slack.add_channel("mpdm-a--b", is_mpim=True)
    post = await chat.post(chat.alice, group, CHAT)
    refusal = await chat.message_action(chat.admin, post, "report", channel=group)
    await showing(refusal, "only from public or watched channels")


@on_discord
@pytest.mark.parametrize("rule", ["slow mode", "a filter", "filters that the bot cannot see"])
async def test_text_that_the_servers_rules_may_bind_is_handed_back(chat, bot, rule):
    guild = chat.sim.client.get_guild(chat.sim.guild.id)
    with chat.sim.env.time_context():
        if rule == "slow mode":
            await guild.get_channel(chat.general.id).edit(slowmode_delay=600)
        else:
            await guild.create_automod_rule(
                name="words",
                event_type=discord.AutoModRuleEventType.message_send,
                trigger=discord.AutoModTrigger(keyword_filter=["zorblax"]),
                actions=[discord.AutoModRuleAction()],
                enabled=True,
            )
    if rule != "filters that the bot cannot see":
        await chat.sim.grant(chat.sim.bot_role, discord.Permissions(manage_guild=True))
    answer = await chat.neutralize(chat.alice, STRIDENT)
    edited = await fill_in(chat, "Edit", by=chat.alice, on=answer, text="Buy zorblax today")
    refusal = await chat.click(chat.alice, "Post", on=edited, containing="zorblax")
    assert "zorblax" in await showing(refusal, wording.POSTINGS[PostingState.TO_PASTE])
    assert chat.posts(chat.general)() == []


async def test_an_admin_can_turn_post_off(chat, bot):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await answer.with_button("Post")
    await choose(chat, bot, posting=False)
    await showing(await chat.click(chat.alice, "Post", on=answer), wording.POSTING_OFF)
    again = await chat.command(chat.alice, "last")
    await showing(again, REWRITE)
    assert "Post" not in again.buttons() and chat.posts(chat.general)() == []


@on_slack
async def test_post_from_a_thread_lands_in_the_thread(chat, bot):
    root = await chat.post(chat.admin, chat.general, CHAT)
    reply = await chat.post(chat.alice, chat.general, STRIDENT, reply_to=root)
    await chat.click(
        chat.alice, "Post", on=await chat.message_action(chat.alice, reply, "neutralize")
    )
    await showing(chat.posts(chat.general), "Posted for alice")
    assert chat.posts(chat.general).messages()[0].payload["thread_ts"] == root.ts


async def test_a_notice_waits_for_a_review_channel(chat, bot, llm):
    await bot.database.write(
        lambda session: setattr(
            communities.find(session, chat.community), "review_channel_id", None
        )
    )
    llm.fault = http_error(401)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await eventually(
        lambda: bot.database.read(Notice.count, chat.community, is_set(Notice.card_retry_at))
    )
    form = await chat.open_form(chat.admin, "setup")
    await chat.submit(chat.admin, form, review=chat.review)
    await showing(chat.cards, "The model is not answering")
