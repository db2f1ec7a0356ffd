import pytest

from core.chat.card import Button, Card, Choice, Form, Option, Picker, Picks, TextInput
from core.errors import GoneError, RefusedError

NOTE = Form("v1:note:7", "Note", (TextInput("note", "Note", initial="Hello"),))


@pytest.fixture
def open_form(slack, bot, ann, general):
    async def open_by_command(form):
        await slack.command(ann, general, "/polquad setup")
        await (await bot.next("command"))[0].responder.open(form)
        return await slack.wait_for_form(ann)

    return open_by_command


async def test_every_kind_of_field_comes_back_as_answers(slack, bot, ann, general, open_form):
    news, mods = slack.add_channel("news"), slack.add_group("mods")
    modes = (Option("shadow", "Shadow"), Option("review", "Review", "The default"))
    fields = (
        Picker("review", "Review in", Picks.TEXT_CHANNELS),
        Picker("watched", "Watch", Picks.CHANNELS, many=True, initial=(general, news)),
        Picker("exempt", "Exempt", Picks.MEMBERS, many=True, required=False),
        Picker("groups", "Moderators", Picks.GROUPS, many=True),
        Choice("mode", "Mode", modes, initial="review"),
    )
    await slack.submit(
        await open_form(Form("v1:setup:", "Set up", fields)), review=news, groups=[mods]
    )

    _, form_id, answers = await bot.next("form")
    assert form_id == "v1:setup:"
    assert answers.values == {
        "review": (news,),
        "watched": (general, news),
        "exempt": (),
        "groups": (mods,),
        "mode": ("review",),
    }


async def test_a_submission_is_answered_privately_where_it_began(
    slack, bot, ann, general, open_form, platform
):
    await slack.submit(await open_form(NOTE), note="a &amp; <b>")
    interaction, _, answers = await bot.next("form")
    await platform.update_reply(await interaction.responder.reply(Card("Saving")), Card("Saved"))

    assert answers.one("note") == "a &amp; <b>"
    assert (
        interaction.channel_id == (await slack.wait_for_reply(ann, "Saved")).channel_id == general
    )
    with pytest.raises(RefusedError):
        await interaction.responder.open(NOTE)


async def test_a_form_left_open_for_an_hour_is_still_answered(slack, bot, ann, open_form, platform):
    modal = await open_form(NOTE)
    slack.skip_time(3600)
    await slack.submit(modal)
    token = await (await bot.next("form"))[0].responder.reply(Card("Saving"))
    await platform.update_reply(token, Card("Saved"))

    assert [reply.text for reply in slack.replies(ann)] == ["Saving", "Saved"]


async def test_a_form_from_a_shared_card_never_replaces_it(
    slack, bot, ann, general, platform, community
):
    bot.behaviour["button"] = lambda interaction, _: interaction.responder.open(NOTE)
    bot.behaviour["form"] = lambda interaction, *_: interaction.responder.reply(Card("Saved"))
    card = Card("Case", buttons=(Button("v1:note:7", "Note"),))
    await platform.send(community, general, card, key="k")
    await slack.click(ann, slack.messages(general)[0], "Note")
    await slack.submit(await slack.wait_for_form(ann))

    await slack.wait_for_reply(ann, "Saved")
    assert len(slack.messages(general)[0].versions) == 1


async def test_a_workspace_without_groups_still_gets_the_form(slack, bot, open_form):
    slack.fail_next("usergroups.list", "plan_upgrade_required")
    groups = Picker("groups", "Moderators", Picks.GROUPS, many=True)
    modal = await open_form(Form("v1:x:", "Title", (groups, *NOTE.fields)))
    await slack.submit(modal)

    assert "nothing to choose" in modal.text
    assert (await bot.next("form"))[2].values == {"note": ("Hello",)}


async def test_chosen_groups_survive_a_long_list(slack, bot, open_form):
    chosen = ([slack.add_group(f"team {n}") for n in range(3000)][-1], "SDISABLED")
    groups = Picker("groups", "Moderators", Picks.GROUPS, many=True, initial=chosen)
    await slack.submit(await open_form(Form("v1:x:", "Title", (groups,))))

    assert (await bot.next("form"))[2].all("groups") == chosen


async def test_a_trigger_works_once_and_briefly(slack, bot, ann, general):
    for _ in range(2):
        await slack.command(ann, general, "/polquad setup")
    first, second = [(await bot.next("command"))[0].responder for _ in range(2)]
    await first.open(NOTE)
    with pytest.raises(RefusedError, match="exchanged_trigger_id"):
        await first.open(NOTE)
    slack.skip_time(4)
    with pytest.raises(GoneError):
        await second.open(NOTE)

    assert len(slack.violations) == 2
    slack.violations.clear()
