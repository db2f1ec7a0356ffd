"""Driven from the route table, so a new control is covered as soon as it is listed."""

import re
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from bot.chat.routes import ButtonRoute, FormRoute, control_id
from core.chat.card import Answers
from core.chat.message import Community, Member
from core.chat.platform import Interaction, ReplyToken
from core.clock import now
from core.errors import PlatformError
from storage import communities
from storage.communities import audit
from storage.tables import Table
from tests.support import lens_samples
from tests.support.chats import showing
from tests.support.desk import choose, flag, suggest
from tests.support.running_bot import of_kind
from tests.support.samples import CIVIL, OPINION, REWRITE, STRIDENT

pytestmark = pytest.mark.usefixtures("watching")

SECRETS = ("traitors", REWRITE, OPINION, CIVIL, "Pacific/Fiji", "7.25", "Confidential")
SECRETS += (lens_samples.SUMMARY, "It starts in May")
# A time such as 16:27:07.251 must not pass for the threshold.
CLOCK = re.compile(r"\d\d:\d\d:\d\d\.\d+")
ANSWERS = {
    **{"reason": "civil", "text": "Other words", "threshold": "9", "mode": "shadow"},
    **{"positions": "hidden", "day": "friday", "hour": "3", "time_zone": "UTC"},
    **{"retention_days": "1", "members": "1234", "positions_on_cards": "off"},
}


class Shown(list):
    """A responder that keeps whatever it is asked to show."""

    async def reply(self, card, files=()):
        self.append(repr((card, [file.content for file in files if ".png" not in file.filename])))
        return ReplyToken("token", now() + timedelta(minutes=1))

    async def reject(self, field, problem):
        return False

    async def open(self, form):
        self.append(repr(form))


def rows_of(session, community):
    tables = [table for table in Table.metadata.sorted_tables if "community_id" in table.c]

    def rows(table):
        # Catching up moves this mark by the clock.
        columns = [column for column in table.c if column.name != "read_until"]
        return (
            table.select().with_only_columns(*columns).where(table.c.community_id == community.id)
        )

    return {table.name: session.connection().execute(rows(table)).all() for table in tables}


async def use_everything(chat, bot, community):
    """As an admin there who has the author's id, naming the first community's rows."""
    shown, serials = Shown(), count()
    member = Member(chat.id_of(chat.alice), "intruder", is_admin=True)
    review, general = chat.id_of(chat.review), chat.id_of(chat.general)
    channels = {"review": review, "watched": general, "channel": general, "channels": general}
    answers = Answers({name: (value,) for name, value in (ANSWERS | channels).items()})

    async def send(hear, *arguments):
        with suppress(PlatformError):
            interaction = Interaction(
                f"i{next(serials)}", community, chat.name, review, member, shown
            )
            await hear(interaction, *arguments)

    for spec in bot.subcommands:
        await send(bot.on_command, spec.name, {"report": "all", "preview": "3"}.get(spec.name, ""))
    for subject in ("1", "1:0", "1:1", f"1@{chat.community.id}", "", "exempt", general):
        for action in (route.action for route in of_kind(ButtonRoute)):
            await send(bot.on_button, control_id(action, subject))
        for action in (route.action for route in of_kind(FormRoute)):
            await send(bot.on_form, control_id(action, subject), answers)
    return CLOCK.sub("", "".join(shown))


async def test_no_community_can_see_or_change_anothers_cases_or_settings(chat, bot, llm):
    await choose(chat, bot, threshold=7.25, time_zone="Pacific/Fiji", cards_per_hour=1)
    await bot.database.write(audit.record, chat.community, "Confidential", actor=None)
    await flag(chat, bot)
    await showing(await suggest(chat), "uggestion")
    await flag(chat, bot, f"{STRIDENT} Into the digest!")
    await showing(await chat.neutralize(chat.alice, CIVIL), REWRITE)
    lens_samples.teach_lens(llm)
    await showing(await chat.command(chat.alice, f"lens {lens_samples.ARTICLE}"), "Divergence")
    await bot.idle()
    before, posts = await bot.database.read(rows_of, chat.community), chat.cards()
    assert before["digests"] and before["requests"]

    stranger = Community(chat.name, "999" if chat.name == "discord" else "T999")
    await bot.database.write(communities.ensure, stranger)
    seen = await use_everything(chat, bot, stranger)
    assert [secret for secret in SECRETS if secret in seen] == []
    assert await bot.database.read(rows_of, chat.community) == before
    assert chat.cards() == posts and not chat.posts(chat.general)()

    # The same clicks at home reach everything, so the checks above can fail.
    seen = await use_everything(chat, bot, chat.community)
    assert [secret for secret in SECRETS if secret not in seen] == []
    assert await bot.database.read(rows_of, chat.community) != before
