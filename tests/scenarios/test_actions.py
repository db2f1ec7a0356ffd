"""Acting from a card, a member's history, and a fast queue."""

import discord
import pytest
from sqlmodel import update

from bot import wording as shared
from bot.features.review import wording
from storage.communities import audit
from storage.tables import Case
from tests.support.chats import showing
from tests.support.desk import choose, click, dismiss, fill_in, flag, take_messages, told
from tests.support.samples import ABUSIVE, STRIDENT, STRIDENT_LEFT, THREAT

pytestmark = pytest.mark.usefixtures("watching")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

RULES = "https://example.org/rules"


@pytest.fixture
async def acting(chat, bot):
    await chat.empower()
    await choose(chat, bot, actions=True, history=True, rules_link=RULES, incident_posts=100)


async def logged(chat, bot):
    entries = await bot.database.read(audit.latest, chat.community, 20)
    return [(entry.action, entry.actor_name, entry.detail) for entry in reversed(entries)]


@pytest.mark.shipped
async def test_an_admin_turns_actions_on_and_open_cards_follow(chat, bot):
    await flag(chat, bot, ABUSIVE)
    assert list(chat.cards.buttons()) == ["Confirm", "Dismiss", "Context", "Add a note"]
    settings = await chat.command(chat.admin, "settings")
    await showing(await fill_in(chat, "Actions and history", on=settings, actions="on"), "saved")
    await chat.cards.with_button("Delete post")
    more = await click(chat, "More")
    await more.with_button("Warn")
    assert ("Time out" in more.buttons()) == (chat.name == "discord")

    form = await chat.click_for_form(chat.admin, "Warn", on=more)
    await choose(chat, bot, actions=False)
    await showing(await chat.submit(chat.admin, form), shared.ACTIONS_OFF)


async def test_a_post_is_deleted_and_its_author_warned_once(chat, bot, acting):
    post = await flag(chat, bot, ABUSIVE)
    first, second = [await chat.form_from(chat.admin, await click(chat, "Warn")) for _ in range(2)]
    await showing(await chat.click(chat.admin, "Delete post"), "The post is deleted")
    assert not chat.is_there(post)
    await showing(await chat.submit(chat.admin, first, text="Stop that."), "was warned privately")
    await showing(await chat.submit(chat.admin, second), "already warned the author")
    await showing(await fill_in(chat, "Add a note", text="Second time this week."), "Second time")
    await bot.idle()

    _, warning = told(chat, chat.alice)()
    assert "Stop that." in warning and RULES in warning and "admin" not in warning
    [card] = chat.cards()
    assert all(part in card for part in (ABUSIVE, "admin deleted the post.", "Stop that."))
    assert [(action, name) for action, name, _ in await logged(chat, bot)] == [
        (action, "admin")
        for action in ("deleted the post", "confirmed", "warned the author", "added a note")
    ]


@on_discord
async def test_a_timeout_needs_the_moderators_own_power_over_that_member(chat, bot, acting):
    bob = await chat.add_member("bob", sees_review=True)
    await flag(chat, bot, THREAT)
    await showing(await fill_in(chat, "Time out", by=bob), "You cannot time members out")
    await showing(await click(chat, "Delete post", by=bob), "You cannot delete posts")
    alice = chat.sim.env.backend.get_member(chat.sim.guild.id, chat.alice.id)
    assert alice.timed_out_until is None and await logged(chat, bot) == []

    await showing(await fill_in(chat, "Time out", minutes="1440"), "timed out for 1 day")
    assert alice.timed_out_until
    assert (await logged(chat, bot))[0] == ("timed the author out", "admin", "1 day")

    peer = await chat.add_member("peer", groups=[chat.sim.admins])
    await flag(chat, bot, ABUSIVE, author=peer)
    await showing(await fill_in(chat, "Time out"), "You cannot time members out")


@on_discord
async def test_a_permission_that_the_bot_lacks_is_named(chat, bot, acting):
    await flag(chat, bot, ABUSIVE)
    channel = chat.sim.client.get_channel(chat.general.id)
    with chat.sim.env.time_context():
        denied = discord.PermissionOverwrite(manage_messages=False)
        await channel.set_permissions(channel.guild.me, overwrite=denied)
    await showing(await chat.click(chat.admin, "Delete post"), "I am not allowed to delete posts")
    await showing(await chat.command(chat.admin, "status"), "does not let me delete posts")
    assert (await bot.cases())[0].status == "open"


@on_slack
async def test_a_refused_action_can_be_tried_again_and_an_uncertain_one_cannot(chat, bot, acting):
    bob = await chat.add_member("bob")
    await flag(chat, bot, ABUSIVE)
    card = await chat.cards.with_button("Delete post")
    await showing(await chat.press(bob, card, "Delete post"), "You cannot delete posts")
    chat.slack.fail_next("chat.delete", "cant_delete_message", "lost_answer")
    await showing(await chat.click(chat.admin, "Delete post"), "cant_delete_message")
    await bot.idle()
    await showing(await chat.click(chat.admin, "Delete post"), "will not do it twice")
    await bot.restart()
    await showing(chat.cards, "the outcome is not known")
    assert "Delete post" not in chat.cards.buttons() and chat.slack.calls.count("chat.delete") == 2
    assert (await bot.cases())[0].status == "open"


async def test_nobody_decides_their_own_post_while_another_moderator_exists(chat, bot):
    await flag(chat, bot, author=chat.admin)
    for label in ("Confirm", "Dismiss"):
        await showing(await chat.click(chat.admin, label), "another moderator must decide")
    if chat.name == "slack":
        await choose(chat, bot, moderator_members=[chat.admin])
        await showing(await dismiss(chat), "is dismissed")


async def test_a_card_links_to_its_author_and_names_what_the_post_mentions(chat, bot):
    bob, crew = await chat.add_member("bob"), await chat.add_group("crew")
    group = f"<!subteam^{crew}>" if chat.name == "slack" else f"<@&{crew.id}>"
    text = f"<@{chat.id_of(bob)}> {group} see <#{chat.id_of(chat.other)}> {ABUSIVE}"
    await flag(chat, bot, text)
    [card] = chat.cards()
    assert "@bob @crew see #other" in card and f"/{chat.id_of(chat.alice)})" in card
    assert "Heat" in card and not any(word in card for word in ("Magnitude", "Right", "(x"))
    assert "Authoritarian" not in card
    await choose(chat, bot, hide_positions=False, positions_on_cards=True)
    assert "Authoritarian Right (x" in await showing(
        await chat.click(chat.admin, "Case 1", on=await chat.command(chat.admin, "queue")), "@bob"
    )


async def test_history_holds_what_was_confirmed_and_done(chat, bot, acting):
    await take_messages(chat, bot, chat.alice)
    await flag(chat, bot, ABUSIVE)
    await showing(await fill_in(chat, "Warn"), "was warned")
    await flag(chat, bot, STRIDENT_LEFT)
    await showing(await dismiss(chat), "is dismissed")
    await flag(chat, bot)
    assert "1 confirmed case and 1 action in the last 30 days" in chat.cards()[-1]
    for name in ("ALI", f"<@{chat.id_of(chat.alice)}>"):
        listed = await showing(await chat.command(chat.admin, f"history {name}"), "History: alice")
        assert ABUSIVE in listed and "abusive · warning" in listed
        assert not any(word in listed for word in ("crooks", "traitors", "Right", "eat "))
    await showing(await chat.command(chat.admin, "history rex"), wording.NO_SUCH_AUTHOR)

    await choose(chat, bot, history=None)
    words = wording.HISTORY_OFF if chat.name == "slack" else "History: alice"
    await showing(await chat.command(chat.admin, "history alice"), words)


async def test_the_queue_is_filtered_and_a_decision_brings_up_the_next_case(chat, bot, acting):
    rex = await chat.add_member("Rex Smith")
    for text, author in ((STRIDENT, rex), (THREAT, chat.alice), (ABUSIVE, rex)):
        await flag(chat, bot, text, author=author)
    for words, total in {"threats": 1, "abuse": 2, "rex abuse": 1, "#General": 3}.items():
        await showing(await chat.command(chat.admin, f"queue {words}"), f"match: {total}")
    await showing(await chat.command(chat.admin, "queue #nowhere"), wording.NO_SUCH_CHANNEL)

    listed = await chat.command(chat.admin, "queue rex")
    rows = await showing(listed, "match: 2")
    assert "Rex Smith" in rows and f"<#{chat.id_of(chat.general)}>" in rows
    opened = await chat.click(chat.admin, "Case 3", on=listed)
    following = await chat.click(chat.admin, "Confirm", on=opened)
    assert "Case 3 is confirmed" in await showing(following, STRIDENT)
    done = await chat.click(chat.admin, "Dismiss", on=following)
    await showing(done, wording.ALL_DONE)
    await showing(await chat.click(chat.admin, "Undo case 1", on=done), "Case 1 is open again")
    assert [case.status for case in await bot.cases()] == ["open", "open", "confirmed"]


@on_slack
async def test_members_are_found_by_name_after_an_incident(chat, bot):
    await choose(chat, bot, incident_posts=2)
    bob, carol = await chat.add_member("bob"), await chat.add_member("carol")
    for number, author in enumerate((chat.alice, bob, chat.alice, carol)):
        await flag(chat, bot, f"{STRIDENT} Take {number}.", author=author)
    # Of a busy incident's posts, only those that its card shows are given their names.
    unnamed = update(Case).where(Case.id > 2).values(author_name="")
    await bot.database.write(lambda session: session.exec(unnamed))
    for name, total in (("alice", 2), ("carol", 1)):
        await showing(await chat.command(chat.admin, f"queue {name}"), f"match: {total}")
