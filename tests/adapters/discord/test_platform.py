from datetime import timedelta

import discord
import pytest

from adapters.discord import permissions
from core.chat.card import Attachment
from core.chat.message import Community, MessageRef
from core.errors import GoneError, PlatformError, RefusedError
from tests.adapters.discord.recorder import card
from tests.support.discord_sim import shown
from tests.support.samples import ROOT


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


def test_the_documented_invite_link_asks_for_what_the_bot_needs():
    for_actions = permissions.REQUIRED | permissions.FOR_ACTIONS
    assert f"permissions={for_actions.value}" in (ROOT / "docs/discord.md").read_text()
    page = (ROOT / "docs" / "discord.md").read_text()
    assert f"permissions={permissions.REQUIRED.value}" in page
