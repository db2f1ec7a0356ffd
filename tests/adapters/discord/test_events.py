from datetime import UTC, datetime

from tests.support.discord_server.records import wait_for


async def test_a_post_its_edit_and_its_deletion(sim, bot):
    first = await sim.alice.send(sim.general, "first")
    post = await sim.alice.send(sim.general, "second", reply_to=first)
    await sim.restart(bot)
    await sim.alice.edit(post, "changed")
    await sim.alice.delete(post)

    heard = bot.messages[1]
    assert (heard.text, heard.author.name, heard.author.is_bot) == ("second", "alice", False)
    assert (heard.ref.community, heard.ref.id) == (sim.community, str(post.id))
    assert (heard.reply_to_id, heard.parent_channel_id) == (str(first.id), None)
    assert [(edit.ref, edit.text) for edit in bot.edits] == [(heard.ref, "changed")]
    assert bot.deletions == [heard.ref]


async def test_a_forward_is_read_and_is_no_reply(sim, bot):
    await sim.alice.forward(await sim.admin.send(sim.general, "original"), sim.general)
    assert (bot.messages[1].text, bot.messages[1].reply_to_id) == ("original", None)


async def test_webhooks_are_bots_and_system_notices_are_dropped(sim, bot):
    post = await sim.guild.create_webhook(sim.general).send("news")
    await sim.client.get_partial_messageable(sim.general.id).get_partial_message(post.id).pin()
    await sim.env.settle()
    assert [(message.text, message.author.is_bot) for message in bot.messages] == [("news", True)]


async def test_threads_and_forum_posts_name_their_parent(sim, bot):
    forum = sim.guild.create_forum_channel("forum")
    start = await sim.alice.send(sim.general, "start")
    await sim.client.get_channel(sim.general.id).create_thread(name="topic", message=start)
    await sim.client.get_channel(forum.id).create_thread(name="post", content="opening")
    for parent in (sim.general, forum):
        await sim.alice.send(parent.threads[0], "inside")
        assert bot.messages[-1].ref.channel_id == str(parent.threads[0].id)
        assert bot.messages[-1].parent_channel_id == str(parent.id)


async def test_a_failing_handler_is_logged_without_text(sim, bot, caplog):
    async def fail(message):
        raise ValueError(message.text)

    bot.on_message, sim.env.check_errors = fail, False
    await sim.alice.send(sim.general, "confidential")
    assert len(sim.env.errors) == 1
    assert "ValueError" in caplog.text and "confidential" not in caplog.text


# simcord does not raise the events below, so they come from the loopback server.


async def test_an_uncached_thread_is_looked_up_once_and_keeps_its_order(server, live, bot):
    thread = server.add_thread("old topic", server.general)
    bot.deletions = bot.messages
    posts = [await server.post(server.alice, thread, text) for text in ("one", "two")]
    await server.delete(*posts)
    await wait_for(lambda: len(bot.messages) == 4, "two posts and two deletions")

    one, two, *deleted = bot.messages
    assert (one.text, one.parent_channel_id) == ("one", server.general)
    assert deleted == [one.ref, two.ref]
    assert [call.path for call in server.calls].count(f"/channels/{thread}") == 1


async def test_pins_and_previews_are_not_edits(server, live, bot):
    long_ago = datetime(2020, 1, 1, tzinfo=UTC).isoformat()
    unseen = [
        server.world.add_message(server.alice, server.general, content="old", edited_timestamp=when)
        for when in (None, long_ago)
    ]
    post = await server.post(server.alice, server.general, "new")
    await server.update(post, embeds=[{"title": "A preview"}])
    await server.edit(post, "edited")
    for message in (post, *unseen):
        await server.update(message, pinned=True)
    await server.edit(post, "last")

    await wait_for(lambda: bot.edits and bot.edits[-1].text == "last", "the last edit")
    assert [edit.text for edit in bot.edits] == ["edited", "last"]


async def test_an_outage_is_not_a_removal(server, live, bot):
    await wait_for(lambda: bot.presence, "the server to be announced")
    await server.gateway.emit("GUILD_DELETE", {"id": server.guild_id, "unavailable": True})
    await server.gateway.emit("GUILD_CREATE", server.world.guild_event())
    await wait_for(lambda: len(bot.presence) >= 2, "the end of the outage")
    await server.gateway.emit("GUILD_DELETE", {"id": server.guild_id})

    await wait_for(lambda: len(bot.presence) >= 3, "the removal")
    assert [present for _, present in bot.presence] == [True, True, False]
    assert {community.id for community, _ in bot.presence} == {server.guild_id}


async def test_a_removal_during_start_up_stays_a_removal(server, live, bot):
    await server.gateway.emit("GUILD_CREATE", server.world.guild_event())
    await server.gateway.emit("GUILD_DELETE", {"id": server.guild_id})
    await wait_for(lambda: any(not present for _, present in bot.presence), "the removal")
    await (await server.slash(server.alice, server.general, "polquad setup")).reply()
    assert bot.presence[-1][1] is False
