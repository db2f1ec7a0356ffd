import asyncio
from datetime import timedelta

import discord
import pytest

from adapters.discord import permissions
from core.chat.card import Attachment
from core.chat.message import ChannelRef, Community, MessageRef
from core.chat.platform import Power
from core.errors import GoneError, PlatformError, RefusedError
from tests.adapters.discord.recorder import card
from tests.support.discord_sim import shown
from tests.support.samples import ROOT, eventually


def channel_without(sim, **denied):
    overwrite = discord.PermissionOverwrite(**dict.fromkeys(denied, False))
    return sim.guild.create_text_channel("limited", overwrites={sim.guild.default_role: overwrite})


async def test_a_card_is_found_by_its_key_and_updated(sim, bot):
    review = str(sim.review.id)
    sent = await sim.platform.send(sim.community, review, card("first"), key="case:1")
    await sim.platform.send(sim.community, review, card("second"), key="case:2")
    await sim.restart(bot)

    assert await sim.platform.find(sim.community, review, key="case:1") == sent
    assert await sim.platform.find(sim.community, review, key="case:3") is None
    await sim.platform.update(MessageRef(sim.community, review, sent), card("changed"))
    assert "changed" in shown(sim.review.history()[0])


async def test_updating_a_deleted_card_is_gone(sim):
    sent = await sim.platform.send(sim.community, str(sim.general.id), card("a"), key="k")
    await sim.general.last_message.delete()
    for channel_id in (str(sim.general.id), "1"):
        with pytest.raises(GoneError):
            await sim.platform.update(MessageRef(sim.community, channel_id, sent), card("b"))


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (403, 50013, RefusedError),
        (404, 10003, RefusedError),
        (400, 200000, RefusedError),
        (400, 40003, PlatformError),
        (401, 0, PlatformError),
        (503, 0, PlatformError),
    ],
)
async def test_failures_become_core_errors(sim, status, code, expected):
    sim.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
    with pytest.raises(PlatformError) as raised:
        await sim.platform.send(sim.community, str(sim.general.id), card("a"), key="k")
    assert raised.type is expected


async def test_a_direct_message_can_be_updated_or_refused(sim):
    ref = await sim.platform.send_direct(sim.community, str(sim.alice.id), card("first"))
    await sim.platform.update(ref, card("second"))
    assert "second" in shown(sim.alice.user.dm_channel.last_message)

    sim.env.inject_error("POST", "/channels/*/messages", status=403, code=50007)
    with pytest.raises(RefusedError, match="does not accept direct messages"):
        await sim.platform.send_direct(sim.community, str(sim.alice.id), card("third"))


async def test_uploads_are_split_into_messages_of_ten(sim):
    files = [Attachment(f"{number}.png", b"png") for number in range(11)]
    await sim.platform.upload(sim.community, str(sim.review.id), files)
    assert [len(message.attachments) for message in sim.review.history()] == [10, 1]


async def test_channels_are_described_within_their_own_server(sim):
    async def describe(channel):
        return await sim.platform.channel(sim.community, str(channel.id))

    general, review = await describe(sim.general), await describe(sim.review)
    assert (general.name, general.is_private, general.bot_can_post) == ("general", False, True)
    assert (review.is_private, review.bot_can_read, review.bot_can_post) == (True, True, True)
    assert not (await describe(channel_without(sim, embed_links=True))).bot_can_post
    assert not (await describe(sim.guild.create_forum_channel("forum"))).bot_can_post
    assert await describe(channel_without(sim, view_channel=True)) is None
    assert await describe(sim.env.create_guild().create_text_channel("theirs")) is None
    assert await sim.platform.channel(sim.community, "not an id") is None


async def test_an_outage_is_not_a_missing_channel(sim):
    sim.env.inject_error("GET", "/channels/*", status=503)
    with pytest.raises(PlatformError):
        await sim.platform.channel(sim.community, str(sim.general.id))


async def test_members_come_with_roles_and_rights(sim):
    admin = await sim.platform.member(sim.community, str(sim.admin.id))
    assert (admin.is_admin, admin.group_ids) == (True, {str(sim.admins.id)})
    assert admin.group_names == ("Admins",) and admin.joined_at <= sim.env.now()
    assert not (await sim.platform.member(sim.community, str(sim.alice.id))).is_admin
    assert await sim.platform.member(sim.community, "1") is None


async def test_who_may_post(sim):
    async def alice_may(channel):
        return await sim.platform.can_post(sim.community, str(channel.id), str(sim.alice.id))

    start = await sim.alice.send(sim.general, "start")
    general = sim.client.get_channel(sim.general.id)
    thread = await general.create_thread(name="open", message=start)
    hidden = await general.create_thread(name="private")
    assert await alice_may(sim.general) and await alice_may(thread)
    assert not await alice_may(hidden)
    assert not await alice_may(sim.review)
    assert not await alice_may(channel_without(sim, send_messages=True))

    await thread.edit(locked=True)
    assert not await alice_may(thread)
    await (await general.guild.fetch_member(sim.alice.id)).timeout(
        sim.env.now() + timedelta(hours=1)
    )
    assert not await alice_may(sim.general)


async def test_a_post_is_fetched_as_it_was_heard(sim, bot):
    post = await sim.admin.send(sim.general, "hello")
    [heard] = bot.messages
    elsewhere = Community("discord", str(sim.env.create_guild().id))

    assert await sim.platform.fetch(heard.ref) == heard
    assert await sim.platform.link(heard.ref) == post.jump_url
    assert (
        await sim.platform.fetch(MessageRef(elsewhere, heard.ref.channel_id, heard.ref.id)) is None
    )
    await sim.admin.delete(post)
    assert await sim.platform.fetch(heard.ref) is None


async def test_the_posts_around_one_and_between_two_times_are_read(server, connect):
    platform, community = connect(server).platform, Community("discord", server.guild_id)
    posts = []
    for number in range(7):
        posts.append(await server.post(server.alice, server.general, f"post {number}"))
        # A snowflake tells the time in milliseconds.
        await asyncio.sleep(0.002)
    ref = MessageRef(community, server.general, posts[3].id)

    shown = await platform.around(ref, before=2, after=1)
    assert [it.text for it in shown] == ["post 1", "post 2", "post 3", "post 4"]
    span = community, server.general, shown[0].sent_at, shown[2].sent_at
    assert await platform.between(*span, limit=9) == shown[:3]
    assert await platform.between(*span, limit=2) == shown[:2]
    await server.delete(posts[3])
    assert await platform.around(ref, before=2, after=1) == [*shown[:2], shown[3]]


async def test_a_post_says_whom_it_answers(sim, bot):
    first = await sim.admin.send(sim.general, "hello")
    await sim.alice.send(sim.general, "hello to you", reply_to=first)
    assert [it.reply_to_author_id for it in bot.messages] == [None, str(sim.admin.id)]


async def test_a_deleted_thread_is_heard(server, live, bot):
    thread = server.add_thread("topic", server.general)
    await server.delete_thread(thread)
    community = Community("discord", server.guild_id)
    assert await eventually(lambda: bot.deletions) == [ChannelRef(community, thread)]


async def test_a_ban_takes_the_permission_and_rank_and_can_be_lifted(sim):
    await sim.grant(sim.bot_role, permissions.FOR_ACTIONS)
    may_ban = discord.Permissions(ban_members=True)
    moderator = sim.add_member("mo", sim.guild.create_role("Mods", permissions=may_ban))
    peer = sim.add_member("peer", sim.guild.roles["Mods"])
    alice, bans = str(sim.alice.id), sim.env.backend.get_guild(sim.guild.id).bans

    async def can_ban(who, over):
        ids = {"member_id": str(who.id), "over_id": str(over.id)}
        return await sim.platform.has_power(sim.community, "1", Power.BAN, **ids)

    assert await can_ban(moderator, sim.alice)
    assert not await can_ban(moderator, peer) and not await can_ban(sim.admin, sim.alice)
    await sim.platform.ban(sim.community, alice, reason="A threat")
    assert sim.alice.id in bans and await can_ban(moderator, sim.alice)
    for _ in range(2):
        await sim.platform.lift_ban(sim.community, alice, reason="An appeal")
    assert not bans


async def test_a_timeout_is_lifted_unless_a_longer_one_was_given(sim):
    alice, until = str(sim.alice.id), sim.env.now() + timedelta(hours=1)
    with pytest.raises(RefusedError, match="lacks a permission"):
        await sim.platform.time_out(sim.community, alice, until, reason="Abuse")
    await sim.grant(sim.bot_role, permissions.FOR_ACTIONS)
    await sim.platform.time_out(sim.community, alice, until, reason="Abuse")
    for given, is_lifted in ((until - timedelta(minutes=5), False), (until, True)):
        assert await sim.platform.lift_timeout(sim.community, alice, given, reason="") is is_lifted
        assert await sim.platform.can_post(sim.community, str(sim.general.id), alice) is is_lifted


@pytest.mark.parametrize("has_actions", [False, True])
async def test_a_whisper_reaches_its_member_on_either_invite(server, connect, has_actions):
    if has_actions:
        server.empower()
    post = MessageRef(Community("discord", server.guild_id), server.general, "1")
    await connect(server).platform.whisper(post, server.alice, card("For you"))
    [told], [thread] = server.whispers(server.alice), server.world.threads(archived=False)
    assert told.shows("For you") and thread["thread_metadata"]["invitable"] is not has_actions


async def test_no_thread_is_left_by_a_whisper_that_cannot_arrive(server, connect):
    platform, community = connect(server).platform, Community("discord", server.guild_id)
    server.deny(server.general, "send_messages_in_threads")
    for channel_id, member_id, cause in (
        (server.general, server.alice, "lacks Send Messages in Threads"),
        (server.review, server.alice, "can no longer see"),
        (server.review, "1", "has left"),
    ):
        with pytest.raises(RefusedError, match=cause):
            await platform.whisper(MessageRef(community, channel_id, "1"), member_id, card("Hi"))
    assert not server.world.threads(archived=False)


async def test_a_server_that_requires_two_factors_is_explained(server, connect):
    server.empower()
    server.world.requires_two_factor = True
    post = await server.post(server.alice, server.general, "hello")
    ref = MessageRef(Community("discord", server.guild_id), server.general, post.id)
    with pytest.raises(RefusedError, match=r"two-factor sign-in.*owns the bot's app"):
        await connect(server).platform.delete(ref)


def test_the_documented_invite_link_asks_for_what_the_bot_needs():
    for_actions = permissions.REQUIRED | permissions.FOR_ACTIONS
    assert f"permissions={for_actions.value}" in (ROOT / "docs/discord.md").read_text()
    page = (ROOT / "docs" / "discord.md").read_text()
    assert f"permissions={permissions.REQUIRED.value}" in page
