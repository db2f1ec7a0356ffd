import asyncio
import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from adapters.slack.replies import ReplyRoute
from core.chat.card import Attachment, Button, Card
from core.errors import GoneError

CARD = Card("Case", buttons=(Button("v1:dismiss:7", "Dismiss"),))


async def command(slack, bot, member, channel, line="/polquad help"):
    await slack.command(member, channel, line)
    return (await bot.next("command"))[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("/neutralize  a & b\n<c> ", ("neutralize", "a & b\n<c>")),
        ("/neutralize", ("neutralize", "")),
        ("/polquad Preview  7.5 or so", ("preview", "7.5 or so")),
        ("/polquad setup", ("setup", "")),
        ("/polquad", ("", "")),
    ],
)
async def test_a_command_is_split_into_name_and_argument(slack, bot, ann, general, line, expected):
    await slack.command(ann, general, line)
    assert (await bot.next("command"))[1:] == expected


async def test_the_member_is_known_and_remembered(slack, bot, general, community):
    bob = slack.add_member("bob", admin=True)
    mods = slack.add_group("mods", [bob])
    slack.add_group("others")
    first = await command(slack, bot, bob, general)
    second = await command(slack, bot, bob, general)

    assert (first.community, first.platform, first.channel_id) == (community, "slack", general)
    member = first.member
    assert (member.id, member.name, member.is_admin, member.group_ids) == (bob, "bob", True, {mods})
    assert first.id != second.id
    assert slack.calls.count("users.info") == slack.calls.count("usergroups.list") == 1


async def test_acknowledgements_wait_for_neither_the_bot_nor_users_info(slack, bot, ann, general):
    finished = asyncio.Event()
    bot.behaviour["command"] = lambda *_: finished.wait()
    with slack.holding("users.info"):
        assert (await slack.command(ann, general, "/polquad help")).acknowledged
        assert bot.all("command") == []
    await bot.next("command")
    assert (await slack.command(ann, general, "/polquad help")).acknowledged
    finished.set()


async def test_another_process_can_update_a_reply_four_times(slack, bot, ann, platform):
    without_bot = slack.add_channel("elsewhere", private=True, has_bot=False)
    interaction = await command(slack, bot, ann, without_bot)
    token = await interaction.responder.reply(Card("Working"))
    for step in range(4):
        await platform.update_reply(token, Card(f"Step {step}"))

    assert slack.replies(ann)[-1].text == "Step 3"
    assert slack.messages(without_bot) == []
    assert timedelta(minutes=29) < token.expires_at - datetime.now(UTC) <= timedelta(minutes=30)
    with pytest.raises(GoneError):
        await platform.update_reply(token, Card("One too many"))


async def test_an_expired_or_foreign_token_is_gone(slack, bot, ann, general, platform):
    token = await (await command(slack, bot, ann, general)).responder.reply(Card("Working"))
    route = ReplyRoute.model_validate_json(token.value)
    expired = route.model_copy(update={"expires_at": datetime.now(UTC)}).token()
    for dead in (expired, replace(token, value="nonsense")):
        with pytest.raises(GoneError):
            await platform.update_reply(dead, Card("Done"))
    slack.skip_time(31 * 60)
    with pytest.raises(GoneError):
        await platform.update_reply(token, Card("Done"))


async def test_a_shortcut_brings_its_message_and_answers_in_the_thread(slack, bot, ann, general):
    bob = slack.add_member("bob")
    parent = await slack.post(ann, general, "first")
    post = await slack.post(bob, general, "this & that", thread_ts=parent.ts)
    await slack.shortcut(ann, general, post.ts, "report")

    interaction, name, message = await bot.next("message_action")
    assert (interaction.member.id, name) == (ann, "report")
    assert (message.ref.id, message.author.id, message.text) == (post.ts, bob, "this & that")
    await interaction.responder.reply(Card("Sent"))
    assert slack.replies(ann)[0].payload["thread_ts"] == parent.ts


async def test_a_click_on_a_private_card_replaces_it(slack, bot, ann, general, platform):
    await (await command(slack, bot, ann, general)).responder.reply(CARD)
    await slack.click(ann, slack.replies(ann)[0], "Dismiss")
    interaction, button_id = await bot.next("button")
    await platform.update_reply(await interaction.responder.reply(Card("Working")), Card("Done"))

    assert button_id == "v1:dismiss:7"
    assert [reply.text for reply in slack.replies(ann)] == ["Done"]


async def test_a_click_on_a_shared_card_never_replaces_it(
    slack, bot, ann, general, platform, community
):
    await platform.send(community, general, CARD, key="k")
    (card,) = slack.messages(general)
    await slack.click(ann, card, "Dismiss")
    interaction, _ = await bot.next("button")
    await platform.update_reply(await interaction.responder.reply(Card("Working")), Card("Done"))

    assert len(card.versions) == 1
    assert [reply.text for reply in slack.replies(ann)] == ["Working", "Done"]


async def test_the_files_of_a_private_reply_go_to_the_member_alone(slack, bot, ann, general):
    interaction = await command(slack, bot, ann, general)
    await interaction.responder.reply(Card("Your data"), [Attachment("data.json", b"{}")])

    assert slack.uploads(slack.direct_channel(ann)) == {"data.json": b"{}"}
    assert slack.uploads(general) == {}
    assert "direct messages" in slack.replies(ann)[0].text


async def test_a_failure_tells_the_member_and_logs_no_text_or_secret(
    slack, bot, ann, general, caplog
):
    caplog.set_level(logging.DEBUG)

    async def fail(interaction, name, argument):
        await interaction.responder.reply(Card(argument))
        raise ValueError(argument)

    bot.behaviour["command"] = fail
    await slack.command(ann, general, "/neutralize private words")

    assert "private words" not in (await slack.wait_for_reply(ann, "went wrong")).text
    assert "ValueError" in caplog.text
    for secret in ("private words", "/respond/", "/socket/", slack.bot_token, slack.app_token):
        assert secret not in caplog.text


async def test_a_failed_lookup_never_reaches_the_bot_and_is_not_remembered(
    slack, bot, ann, general
):
    slack.fail_next("usergroups.list", "internal_error")
    await slack.command(ann, general, "/polquad help")
    await slack.wait_for_reply(ann, "went wrong")
    assert bot.all("command") == []

    assert (await command(slack, bot, ann, general)).member.name == "ann"
