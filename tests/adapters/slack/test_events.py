import asyncio
import logging

from core.chat.card import Card
from core.chat.message import MessageRef


async def test_a_post_arrives_as_written_without_an_api_call(slack, bot, ann, general, community):
    calls = len(slack.calls)
    wire = "a &lt; b &amp;&amp; &amp;lt; <@U1> <#C1|news> <https://example.org|this>"
    post = await slack.post(ann, general, wire, raw=True)
    await slack.wait_until_acknowledged(post)

    (message,) = await bot.next("message")
    assert message.text == "a < b && &lt; <@U1> <#C1|news> <https://example.org|this>"
    assert message.ref == MessageRef(community, general, post.ts)
    assert (message.author.id, message.author.is_bot) == (ann, False)
    assert message.sent_at.timestamp() == float(post.ts)
    assert len(slack.calls) == calls


async def test_forwarded_text_is_added_but_previews_are_not(slack, bot, ann, general):
    attachments = [{"is_share": True, "text": "this &amp; that"}, {"text": "a preview"}]
    await slack.post(ann, general, "look", attachments=attachments)

    (message,) = await bot.next("message")
    assert message.text == "look\n\nthis & that"


async def test_posts_of_bots_are_marked_ours_included(
    slack, bot, ann, general, platform, community
):
    await slack.post(
        slack.add_member("app", is_bot=True), general, "from a modern app", bot_id="B1"
    )
    await slack.post(None, general, "from a webhook", bot_id="B2", subtype="bot_message")
    await platform.send(community, general, Card("Ours"), key="k")

    assert [(await bot.next("message"))[0].author.is_bot for _ in range(3)] == [True] * 3


async def test_a_thread_reply_keeps_its_channel(slack, bot, ann, general):
    parent = await slack.post(ann, general, "first")
    assert (await bot.next("message"))[0].reply_to_id is None
    await slack.post(ann, general, "second", thread_ts=parent.ts)

    (reply,) = await bot.next("message")
    assert (reply.home_channel_id, reply.reply_to_id) == (general, parent.ts)


async def test_notices_and_unknown_events_are_only_acknowledged(slack, bot, ann, general):
    await slack.wait_until_acknowledged(
        await slack.post(ann, general, "has joined", subtype="channel_join"),
        await slack.post(ann, general, "in private", channel_type="im"),
        await slack.event("reaction_added", user=ann),
    )
    assert bot.all("message") == []


async def test_only_a_change_of_text_is_an_edit(slack, bot, ann, general):
    post = await slack.post(ann, general, "before")
    await slack.wait_until_acknowledged(
        await slack.change(general, post.ts, attachments=[{"text": "a preview"}]),
        await slack.edit(general, post.ts, "after"),
        await slack.change(general, post.ts, thread_ts=post.ts, reply_count=1),
    )

    [(edited,)] = bot.all("edit")
    assert (edited.ref.id, edited.text) == (post.ts, "after")
    assert edited.edited_at > edited.sent_at


async def test_deletes_arrive_even_when_a_thread_remains(slack, bot, ann, general):
    parent = await slack.post(ann, general, "first")
    reply = await slack.post(ann, general, "second", thread_ts=parent.ts)
    await slack.wait_until_acknowledged(
        await slack.delete(general, parent.ts), await slack.delete(general, reply.ts)
    )

    assert {ref.id for (ref,) in bot.all("delete")} == {parent.ts, reply.ts}
    assert bot.all("edit") == []


async def test_an_uninstall_is_a_removal_but_a_revoked_token_is_not(slack, bot, community):
    await slack.wait_until_acknowledged(await slack.event("tokens_revoked", tokens={"bot": ["U"]}))
    assert bot.all("presence") == [(community, True)]

    await slack.wait_until_acknowledged(await slack.event("app_uninstalled"))
    assert bot.all("presence") == [(community, True), (community, False)]


async def test_an_event_is_acknowledged_only_once_it_is_safe(slack, bot, ann, general):
    stored = asyncio.Event()
    bot.behaviour["message"] = lambda message: stored.wait()
    post = await slack.post(ann, general, "hello")
    await bot.next("message")
    await slack.wait_until_acknowledged(await slack.event("reaction_added"))
    assert not post.acknowledged

    stored.set()
    await slack.wait_until_acknowledged(post)


async def test_a_failed_event_is_left_for_redelivery_and_its_text_unlogged(
    slack, bot, ann, general, caplog
):
    caplog.set_level(logging.DEBUG)

    async def fail(message):
        raise ValueError(message.text)

    bot.behaviour["message"] = fail
    post = await slack.post(ann, general, "private words")
    await slack.wait_for(lambda: "ValueError" in caplog.text)
    bot.behaviour.clear()
    await slack.wait_until_acknowledged(await slack.redeliver(post))

    assert not post.acknowledged
    assert len(bot.all("message")) == 2
    assert "private words" not in caplog.text
