"""Undo takes back one moderator's one click, whole or not at all, in chat and in the console."""

import re

import pytest

from core.clock import now
from storage import cases
from storage.cases import decisions
from tests.support import rows
from tests.support.chats import showing
from tests.support.desk import choose, dismiss, fill_in, flag
from tests.support.samples import STRIDENT, STRIDENT_LEFT

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


def receipt_in(page):
    return re.search(r'name="receipt" value="([\w.]+)"', page)[1]


async def statuses(bot):
    return [case.status for case in await bot.cases()]


async def test_it_leaves_a_later_decision_alone(chat, bot):
    await flag(chat, bot)
    dismissed = await dismiss(chat)
    await showing(dismissed, "is dismissed")

    def overrule(session):
        case = cases.get(session, chat.community, 1)
        assert decisions.reopen(session, case, None) and decisions.confirm(session, case, None)

    await bot.database.write(overrule)
    refusal = await chat.click(chat.admin, "Undo case 1", on=dismissed)
    await showing(refusal, "case 1 has changed since: confirmed")
    assert await statuses(bot) == ["confirmed"]


async def test_it_follows_dismiss_all(chat, bot):
    await choose(chat, bot, incident_posts=2)
    await flag(chat, bot)
    await flag(chat, bot, STRIDENT_LEFT, author=await chat.add_member("bob"))
    dismissed = await fill_in(chat, "Dismiss all", reason="civil")
    await showing(await chat.click(chat.admin, "Undo", on=dismissed), "2 cases are open again")
    assert await statuses(bot) == ["open", "open"]


@on_slack
async def test_it_is_exact_and_whole_and_keeps_sanctions_and_appeals(chat, bot, visit):
    made = [{}, {}, {"status": "lapsed"}, {"status": "confirmed", "appeal_state": "open"}]
    author = {"community": chat.community, "author_id": chat.id_of(chat.alice), "has_card": False}
    await bot.database.write(
        rows.add,
        *(rows.case(sent_at=now(), text=STRIDENT, **author, **each) for each in made),
    )
    await choose(chat, bot, actions=True)
    async with (
        visit(chat.admin) as admin,
        visit(await chat.add_member("mo", sees_review=True)) as mo,
    ):

        async def undone(page, by=admin):
            return (await by.post("queue/undo", receipt=receipt_in(page)))[1]

        _, both = await admin.post("queue/selected", do="confirm", selected=["1", "2"])
        assert "only what you did yourself" in await undone(both, by=mo)
        await mo.post("queue?case=2", do="warn", warning="Calm down.")
        assert "case 2 has changed since: warned the author, by mo" in await undone(both)

        _, lapsed = await admin.post("queue?case=3", do="confirm")
        await mo.post("queue?case=3", do="note", note="Agreed.")
        assert "Case 3 is lapsed again" in await undone(lapsed)
        assert "Nothing was undone" in await undone(lapsed)

        _, appeal = await admin.post("queue?case=4", do="dismiss")
        assert "the answer to their appeal" in await undone(appeal)
        assert await statuses(bot) == ["confirmed", "confirmed", "lapsed", "dismissed"]

        await admin.post("queue?case=2", do="reopen")
        _, pardon = await admin.post("queue?case=2", do="dismiss")
        assert "withdrew a sanction" in await undone(pardon)
        for odd in ("", "1.x.open", "0.9.open", "999.1000.open", "1.2.confirmed"):
            assert (await admin.post("queue/undo", receipt=odd))[0] == 422
        assert await statuses(bot) == ["confirmed", "dismissed", "lapsed", "dismissed"]
