import asyncio

import pytest

from adapters.discord import responder
from core.chat.card import Attachment, Choice, Form, Option, Picker, Picks, TextInput
from core.chat.platform import CommandSpec
from core.errors import GoneError
from tests.adapters.discord.recorder import FORM, Recorder, card, opening, replying
from tests.support.discord_sim import shown


@pytest.fixture
def after_deferral(monkeypatch):
    """Wraps an answer so that it comes only once the adapter has had to acknowledge."""
    monkeypatch.setattr(responder, "DEFER_AFTER_SECONDS", 0)

    def wrap(answer):
        async def late(interaction):
            for _ in range(20):
                await asyncio.sleep(0)
            await answer(interaction)

        return late

    return wrap


async def private_card(sim):
    return (await sim.alice.slash(sim.general, "neutralize", text="hi")).response


async def shared_card(sim):
    await sim.platform.send(sim.community, str(sim.general.id), card("shared"), key="case:7")
    return sim.general.last_message


async def test_commands_arrive_with_their_argument_and_member(sim, bot):
    result = await sim.alice.slash(sim.general, "neutralize", text="some text")
    await sim.admin.slash(sim.general, "polquad setup")
    await sim.admin.slash(sim.general, "polquad preview", threshold="6")
    await sim.admin.slash(sim.general, "polquad preview")

    assert result.response.ephemeral and "done" in shown(result.response)
    assert [request[1:] for request in bot.requests] == [
        ("neutralize", "some text"),
        ("setup", ""),
        ("preview", "6"),
        ("preview", ""),
    ]
    alice, admin = bot.interactions[:2]
    assert (alice.community, alice.channel_id) == (sim.community, str(sim.general.id))
    assert (alice.member.name, alice.member.is_admin) == ("alice", False)
    assert (admin.member.is_admin, admin.member.group_ids) == (True, {str(sim.admins.id)})


async def test_a_restart_creates_no_command_anew(sim, bot):
    before = {command.id for command in await sim.client.tree.fetch_commands()}
    await sim.restart(bot)
    assert {command.id for command in await sim.client.tree.fetch_commands()} == before
    assert len(before) == 3


async def test_a_command_that_is_no_longer_ours_is_explained(sim):
    upgraded = Recorder()
    upgraded.subcommands = (CommandSpec("help", "Help"),)
    sim.env.check_errors = False
    sim.env.inject_error("PUT", "*/commands", status=400)
    await sim.restart(upgraded)
    result = await sim.admin.slash(sim.general, "polquad setup")
    assert "That command has changed" in shown(result.response)


async def test_a_message_action_carries_the_post(sim, bot):
    post = await sim.admin.send(sim.general, "a post")
    await sim.alice.context_menu(sim.general, "Neutralize", post)
    assert bot.requests == [("action", "neutralize", bot.messages[0])]


@pytest.mark.parametrize("slow", [False, True])
async def test_a_click_replaces_a_private_card(sim, bot, after_deferral, slow):
    private = await private_card(sim)
    bot.answer = after_deferral(replying("next")) if slow else replying("next")
    result = await sim.alice.click(private, label="Go")
    assert (result.response.id, result.followups) == (private.id, [])
    assert "next" in shown(result.response)


@pytest.mark.parametrize("slow", [False, True])
async def test_a_click_on_a_shared_card_is_answered_privately(sim, bot, after_deferral, slow):
    shared = await shared_card(sim)
    bot.answer = after_deferral(replying("next")) if slow else replying("next")
    result = await sim.alice.click(shared, label="Go")
    assert result.response.ephemeral and "next" in shown(result.response)
    assert "shared" in shown(sim.general.history(viewer=sim.admin)[-1])


async def test_buttons_and_forms_outlive_restarts(sim, bot):
    shared = await shared_card(sim)
    await sim.restart(second := Recorder())
    second.answer = opening(FORM)
    opened = await sim.alice.click(shared, label="Go")
    await sim.restart(third := Recorder())
    result = await sim.alice.submit_modal(opened, {"text": "better"})

    assert second.requests == [("button", "v1:go:7")]
    [(_, form_id, answers)] = third.requests
    assert (form_id, answers.one("text")) == (FORM.id, "better")
    assert result.response.ephemeral


async def test_a_form_returns_ids_from_the_pickers(sim, bot):
    fields = (
        Picker("channels", "Channels", Picks.CHANNELS, many=True, initial=(str(sim.review.id),)),
        Picker("members", "Members", Picks.MEMBERS),
        Picker("roles", "Roles", Picks.GROUPS),
        Choice("mode", "Mode", (Option("a", "A"), Option("b", "B")), initial="a"),
        TextInput("note", "Note", required=False),
    )
    bot.answer = opening(Form("v1:setup:", "Set up", fields))
    opened = await sim.admin.slash(sim.general, "polquad setup")
    bot.answer = replying("saved")
    picked = {"channels": [sim.general, sim.review], "members": [sim.alice], "roles": [sim.admins]}
    await sim.admin.submit_modal(opened, picked | {"mode": ["b"]})

    ids = {name: tuple(str(item.id) for item in items) for name, items in picked.items()}
    assert bot.requests[-1][2].values == ids | {"mode": ("b",), "note": ()}


async def test_a_form_that_comes_too_late_asks_to_try_again(sim, bot, after_deferral):
    private = await private_card(sim)
    bot.answer = after_deferral(opening(FORM))

    command = await sim.admin.slash(sim.general, "polquad setup")
    click = await sim.alice.click(private, label="Go")

    assert "try again" in shown(command.response)
    assert "try again" in shown(click.followups[0])
    assert "done" in shown(sim.general.history(viewer=sim.alice)[0])


async def test_an_unanswered_interaction_is_acknowledged_silently(sim, bot):
    shared = await shared_card(sim)
    bot.answer = None
    command = await sim.alice.slash(sim.general, "polquad setup")
    click = await sim.alice.click(shared, label="Go")

    assert command.acknowledged and click.acknowledged
    with pytest.raises(GoneError):
        await bot.interactions[-1].responder.reply(card("private words"))
    [only] = sim.general.history(viewer=sim.alice)
    assert "shared" in shown(only)


async def test_a_failure_is_shown_briefly_and_logged_without_text(sim, bot, caplog):
    async def fail(interaction):
        raise ValueError(bot.requests[-1][2])

    bot.answer = fail
    result = await sim.alice.slash(sim.general, "neutralize", text="confidential")

    assert result.response.ephemeral and "Something went wrong" in shown(result.response)
    assert "ValueError" in caplog.text
    assert "confidential" not in caplog.text + shown(result.response)


async def test_a_reply_can_be_changed_until_its_token_expires(sim, bot):
    tokens = []

    async def twice(interaction):
        await interaction.responder.reply(card("first"), [Attachment("a.png", b"png")])
        tokens.append(await interaction.responder.reply(card("second")))

    bot.answer = twice
    result = await sim.alice.slash(sim.general, "neutralize", text="hi")
    assert "second" in shown(result.response) and not result.response.attachments

    await sim.restart(bot)
    await sim.platform.update_reply(tokens[0], card("third"))
    assert "third" in shown(result.response)

    await sim.env.advance_time(16 * 60)
    with pytest.raises(GoneError):
        await sim.platform.update_reply(tokens[0], card("fourth"))


async def test_a_click_in_a_direct_message_has_no_community(sim, bot):
    await sim.platform.send_direct(sim.community, str(sim.alice.id), card("for you"))
    await sim.alice.user.click(sim.alice.user.dm_channel.last_message, label="Go")
    [heard] = bot.interactions
    assert (heard.community, heard.member.id) == (None, str(sim.alice.id))
