from datetime import timedelta

import pytest

from bot import wording
from bot.features.report.figures import WEEK, monday_of
from bot.features.report.schedule import post_due
from core.chat.message import Community
from core.clock import now
from tests.support.chats import showing
from tests.support.rows import MONDAY, add, case, choose, count
from tests.support.samples import CHAT, REWRITE, STRIDENT, eventually

pytestmark = pytest.mark.usefixtures("watching")


def page_in(files):
    return next(content.decode() for name, content in files.items() if name.endswith(".html"))


@pytest.mark.shipped
async def test_the_week_is_posted_once_across_restarts(chat, bot, monkeypatch):
    monday = monday_of(now().date())
    general = chat.id_of(chat.general)
    await bot.database.write(
        count, monday, general, community=chat.community, screened=9, flagged=1
    )
    await bot.database.write(add, case(community=chat.community, sent_at=now()))
    stranger = Community(chat.community.platform, "999")
    await bot.database.write(count, monday, "secret", community=stranger, flagged=7)
    await bot.database.write(choose, chat.community, report_hour=0)
    await bot.idle()

    await bot.stop()
    monkeypatch.setattr("bot.features.report.schedule.now", lambda: now() + WEEK)
    await bot.start(chat)
    await showing(chat.cards, "1 of 10 messages was flagged")
    await eventually(lambda: len(chat.uploads(chat.review)) == 2, timeout=90)
    files = chat.uploads(chat.review)
    assert files[f"polquad-report-{monday}.png"].startswith(b"\x89PNG")
    assert "#general" in page_in(files)
    assert "secret" not in page_in(files)

    await bot.restart()
    later = now() + WEEK + timedelta(seconds=1)
    await post_due(bot.database, {chat.platform.name: chat.platform}, later)
    assert sum("Weekly bias report" in card for card in chat.cards()) == 1


async def test_a_moderator_gets_the_report_privately(chat, bot):
    await chat.post(chat.alice, chat.general, CHAT)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)

    replies = await chat.command(chat.admin, "report all")
    summary = await showing(replies, "1 of 2 messages was flagged")
    page = page_in(chat.files_given(chat.admin, replies))
    assert "Decisions on 1 case" in page
    assert ('class="arrow"' in page) == (chat.platform.name == "discord")
    assert not any(words in summary + page for words in ("alice", "traitors", "harming"))
    assert not chat.uploads(chat.review)


async def test_an_empty_week_and_a_wrong_period_are_explained(chat):
    await showing(await chat.command(chat.admin, "report"), "No messages were seen")
    await showing(await chat.command(chat.admin, "report now"), "this week so far")
    await showing(await chat.command(chat.admin, "report tomorrow"), "for the last full week")


async def test_a_member_is_refused(chat):
    replies = await chat.command(chat.alice, "report all")
    await showing(replies, wording.REVIEWERS_ONLY)
    assert not chat.files_given(chat.alice, replies)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_the_bar_of_part_of_a_week_leads_to_those_days_alone(chat, bot, visit):
    for day in (MONDAY - WEEK, MONDAY):
        await bot.database.write(count, day, community=chat.community, flagged=1)
    async with visit(chat.admin) as admin:
        _, page = await admin.ask("GET", "report?from=2026-03-02&to=2026-03-04")
    assert 'from=2026-03-02&amp;to=2026-03-04" aria-label="The cases of the week' in page
