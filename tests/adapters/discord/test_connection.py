"""DiscordConnection over real sockets."""

import asyncio
import logging
from contextlib import suppress

import pytest

from adapters.discord import connection as connection_module
from adapters.discord import responder
from core.chat.card import Attachment, Form, Picker, Picks
from core.chat.message import Community, MessageRef
from core.errors import InputError, PlatformError
from tests.adapters.discord.recorder import card, opening, replying
from tests.support.discord_server import DiscordServer
from tests.support.discord_server.records import wait_for


async def test_set_up_then_a_post_then_a_card_and_a_click(server, live, bot):
    bot.answer = opening(Form("v1:setup:", "Set up", (Picker("to", "To", Picks.TEXT_CHANNELS),)))
    setup = await server.slash(server.admin, server.general, "polquad setup")
    await setup.form()
    bot.answer = replying("saved")
    await (await server.submit(setup, {"to": server.review})).reply("saved")
    assert bot.interactions[-1].member.is_admin
    review = bot.requests[-1][2].one("to")

    await server.post(server.alice, server.general, "hello")
    [message] = await wait_for(lambda: bot.messages, "the post")
    community = message.ref.community
    assert (await live.platform.channel(community, review)).is_private
    card_id = await live.platform.send(community, review, card("flagged"), key="case:7")
    await live.platform.update(MessageRef(community, review, card_id), card("@everyone look"))
    sent = await server.wait_for_message(review, "@everyone look")
    assert [write["allowed_mentions"] for write in sent.writes] == [{"parse": []}] * 2

    click = await server.click(server.admin, sent, "Go")
    assert (await click.reply("saved")).is_private
    assert bot.requests[-1] == ("button", "v1:go:7")


async def test_a_slow_bot_is_deferred_and_a_worker_finishes_the_reply(server, live, bot, connect):
    release, tokens = asyncio.Event(), []

    async def slowly(interaction):
        await release.wait()
        tokens.append(await interaction.responder.reply(card("working")))

    bot.answer = slowly
    command = await server.slash(server.alice, server.general, "neutralize", text="hi")
    assert await command.acknowledged() == 5
    release.set()
    [token] = await wait_for(lambda: tokens, "the reply")

    await connect(server).platform.update_reply(token, card("finished"))
    assert (await command.reply("finished")).is_private


async def test_a_slow_click_that_gets_no_reply_leaves_nothing_behind(
    server, live, bot, monkeypatch
):
    monkeypatch.setattr(responder, "DEFER_AFTER_SECONDS", 0)
    release = asyncio.Event()
    bot.answer = lambda interaction: release.wait()
    await live.platform.send(
        Community("discord", server.guild_id), server.review, card("a"), key=""
    )
    [shared] = server.bot_messages(server.review)

    click = await server.click(server.admin, shared, "Go")
    await click.acknowledged()
    release.set()
    await wait_for(lambda: click.original.deleted, "the thinking notice to go")
    assert shared.shows("a")


async def test_message_action_in_a_thread_with_files(server, live, bot):
    thread = server.add_thread("topic", server.general)
    post = await server.post(server.admin, thread, "hello")
    bot.answer = lambda heard: heard.responder.reply(card("here"), [Attachment("a.csv", b"1,2")])

    reply = await (await server.message_action(server.alice, post, "Neutralize")).reply("here")

    target = bot.requests[-1][2]
    assert (target.parent_channel_id, target.author.is_admin) == (server.general, True)
    assert reply.files == {"a.csv": b"1,2"}


async def test_a_worker_sends_once_per_key_with_no_gateway_and_no_sync(server, connect):
    community = Community("discord", server.guild_id)
    first, second = [
        await connect(server).platform.send(community, server.review, card("a"), key="case:7")
        for _ in range(2)
    ]
    elsewhere = await connect(server).platform.send(
        community, server.general, card("a"), key="case:7"
    )

    assert first == second != elsewhere
    assert (server.gateway.sessions, server.world.commands) == (0, [])


async def test_the_platform_recovers_from_a_failed_login(server, connect):
    platform, community = connect(server).platform, Community("discord", server.guild_id)
    server.fail_next("GET", "/users/@me", status=503)
    with pytest.raises(PlatformError):
        await platform.member(community, server.alice)
    assert (await platform.member(community, server.alice)).name == "alice"


@pytest.mark.parametrize("token", ["wrong", "", "two\nlines", "“quoted”"])
async def test_a_bad_token_says_how_to_get_one(server, connect, bot, token):
    with pytest.raises(InputError, match="Reset Token"):
        await connect(server, token=token).serve(bot)


async def test_a_token_revoked_while_running_is_not_a_removal(server, connect, bot):
    serving = asyncio.create_task(connect(server).serve(bot))
    await server.wait_until_ready()
    await server.gateway.drop(4004)
    with pytest.raises(InputError, match="Reset Token"):
        await serving
    assert all(present for _, present in bot.presence)


async def test_a_missing_intent_says_where_to_turn_it_on(connect, bot):
    async with DiscordServer(message_content_intent=False) as server:
        with pytest.raises(InputError, match="turn on Message Content Intent"):
            await connect(server).serve(bot)


async def test_serving_outlasts_a_failed_start_a_failed_sync_and_a_drop(
    server, connect, bot, monkeypatch
):
    monkeypatch.setattr(connection_module, "_RECONNECT_WAIT", lambda state: 0)
    server.fail_next("GET", "/users/@me", status=503)
    server.fail_next("PUT", "/commands", status=400, code=30034)
    connection = connect(server)
    serving = asyncio.create_task(connection.serve(bot))
    await server.wait_until_ready()
    await server.gateway.drop()
    await server.wait_until_ready()

    await server.post(server.alice, server.general, "still here")
    [message] = await wait_for(lambda: bot.messages, "the post")
    assert message.text == "still here"
    await connection.close()
    await serving


async def test_a_gateway_that_never_comes_up_is_tried_again(
    server, connect, bot, caplog, monkeypatch
):
    monkeypatch.setattr(connection_module, "_RECONNECT_WAIT", lambda state: 0)
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda self: 0)
    serving = asyncio.create_task(connect(server, gateway_path="/missing").serve(bot))
    await wait_for(lambda: caplog.text.count("gateway could not be reached") > 1, "two tries")
    serving.cancel()
    with pytest.raises(asyncio.CancelledError):
        await serving


async def test_debug_logs_hold_no_text_or_token(server, connect, bot, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.NOTSET, logger="discord")
    serving = asyncio.create_task((connection := connect(server)).serve(bot))
    await server.wait_until_ready()
    command = await server.slash(server.alice, server.general, "neutralize", text="confidential")
    await command.reply()
    await connection.close()
    await serving

    assert "logging in" in caplog.text
    assert not any(word in caplog.text for word in ("confidential", server.token, command.token))


async def test_serving_stops_even_if_the_library_swallows_a_cancellation(
    server, connect, bot, monkeypatch
):
    connecting = asyncio.Event()

    async def stubborn(client):
        connecting.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    monkeypatch.setattr("discord.Client.connect", stubborn)
    monkeypatch.setattr(connection_module, "_CANCEL_AGAIN_SECONDS", 0.01)
    serving = asyncio.create_task(connect(server).serve(bot))
    await connecting.wait()
    serving.cancel()
    await wait_for(serving.cancelled, "serving to stop")


async def test_a_hidden_voice_channel_without_its_fields_does_not_hide_the_server(
    server, bot, connect, monkeypatch
):
    event = server.world.guild_event()
    hidden = [{"id": server.world.new_id(), "type": kind, "flags": 1 << 17} for kind in (2, 13)]
    event["channels"] += hidden
    monkeypatch.setattr(server.world, "guild_event", lambda: event)
    connection = connect(server)
    serving = asyncio.create_task(connection.serve(bot))
    await wait_for(lambda: connection.platform.listening, "the server")
    serving.cancel()


async def test_https_proxy_is_used(monkeypatch):
    asked = []

    async def refuse(reader, writer):
        asked.append(await reader.readline())
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as proxy:
        for name in ("NO_PROXY", "no_proxy", "https_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        monkeypatch.setattr("discord.http.Route.BASE", "https://discord.invalid/api/v10")
        connection = connection_module.DiscordConnection("token")
        await connection.check()
        await connection.close()
    assert asked[0].startswith(b"CONNECT discord.invalid:443")
