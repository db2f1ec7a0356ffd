"""Driven from the route table, so a new control is covered as soon as it is listed."""

import pytest

from bot import wording
from bot.chat.routes import Access, ButtonRoute, CommandRoute, FormRoute, MessageRoute, control_id
from core.chat.card import Button, Card, Form, TextInput
from storage.communities import audit
from tests.support.chats import showing
from tests.support.desk import choose, flag
from tests.support.running_bot import ROUTES

pytestmark = pytest.mark.usefixtures("watching")

REFUSALS = {Access.MODERATOR: wording.REVIEWERS_ONLY, Access.ADMIN: wording.ADMINS_ONLY}
# A route that is opened to members must be added here, on purpose.
FOR_MEMBERS = {
    *("help", "neutralize", "last", "edit", "again", "post", "report", "inbox", "appeal"),
    *("privacy", "opt-in", "opt-out", "my-data", "erase-ask", "erase"),
    *("lens", "lens-page", "why", "appeal-words", "report-words", "report-as", "my-case"),
}


def name_of(route):
    return route.spec.name if isinstance(route, CommandRoute | MessageRoute) else route.action


async def test_a_member_is_refused_at_every_moderator_control(chat, bot, monkeypatch):
    assert {name_of(r) for r in ROUTES if r.access is Access.MEMBER} == FOR_MEMBERS
    # Even from inside the review channel, once moderators have been named.
    member = await chat.add_member("mallory", sees_review=True)
    await choose(chat, bot, moderator_members=[chat.id_of(chat.alice)])
    post = await flag(chat, bot)
    [before] = await bot.cases()

    async def open_any_form(context, action):
        form = Form(control_id(action, before.id), "Form", (TextInput("text", "Text", "Words"),))
        await context.interaction.responder.open(form)

    async def offer(action, subject):
        card = Card("Control", buttons=(Button(control_id(action, subject), "Try"),))
        await chat.platform.send(
            chat.community, chat.id_of(chat.review), card, key=f"{action}{subject}"
        )

    # Stands for a form that was opened while its member was still a moderator.
    monkeypatch.setitem(
        bot._router._buttons, "any", ButtonRoute("any", open_any_form, Access.MEMBER)
    )
    for route in (route for route in ROUTES if route.access is not Access.MEMBER):
        match route:
            case CommandRoute():
                replies = await chat.command(member, route.spec.name, channel=chat.review)
            case MessageRoute():
                replies = await chat.message_action(member, post, route.spec.name)
            case ButtonRoute():
                await offer(route.action, before.id)
                replies = await chat.click(member, "Try")
            case FormRoute():
                await offer("any", route.action)
                replies = await chat.submit(member, await chat.click_for_form(member, "Try"))
        await showing(replies, REFUSALS[route.access])

    assert await bot.cases() == [before]
    assert await bot.database.read(audit.latest, chat.community, 1) == []
    await showing(await chat.command(chat.alice, "queue"), "Open cases: 1")
