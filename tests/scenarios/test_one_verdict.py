"""Every way in gives the same verdict on the same text, on the shipped calculator."""

import asyncio
import json
import re
from html import unescape

import aiohttp
import pytest

from adapters.exports import read_export
from bot import wording
from bot.cli import main
from bot.features.authors.reports import REPORTS
from bot.features.neutralize import routes as neutralize_routes
from bot.features.neutralize.wording import POSTINGS
from bot.scanning.scan import Scan
from core.scoring.reasons import Reason, in_order
from storage import requests
from storage.tables import PostingState
from tests.support.chats import show_the_filters, showing
from tests.support.desk import age, choose, flag
from tests.support.samples import CHAT, STRIDENT, THREAT, eventually

pytestmark = [pytest.mark.shipped, pytest.mark.usefixtures("watching")]

TITLE = "Socialist Traitors And Brainwashed Commie Morons"
SHARP = "The Democrats have failed this city again, and their budget is a disgrace."
WATCHED = "Come and join the lizard party on Friday."
SHIELDED = f"The band tonight is {TITLE}."
POLICY = {
    "threshold": 4.0,
    "allowed_phrases": (TITLE,),
    "watched_phrases": ("lizard party",),
    "incident_posts": 99,
}
EXPECTED = {
    CHAT: (),
    SHIELDED: (),
    WATCHED: ("phrase",),
    SHARP: ("partisan",),
    THREAT: ("threat", "abuse"),
}


async def reasons_by_text(bot):
    await bot.idle()
    stored = {case.text: case.reasons for case in await bot.cases()}
    return {text: stored.get(text, ()) for text in EXPECTED}


async def test_a_live_post(chat, bot):
    await choose(chat, bot, **POLICY)
    for text in EXPECTED:
        await flag(chat, bot, text)
    assert await reasons_by_text(bot) == EXPECTED
    threat = await showing(chat.cards, "URGENT")
    assert "Not political" in threat and "Heat" not in threat
    assert " of 10" in await showing(chat.cards, SHARP)


async def test_an_edit(chat, bot):
    await choose(chat, bot, **POLICY)
    for text in EXPECTED:
        await chat.edit(chat.alice, await flag(chat, bot, "One moment."), text)
    await showing(chat.cards, THREAT)
    assert await reasons_by_text(bot) == EXPECTED


async def test_a_members_report(chat, bot):
    assert len(EXPECTED) <= REPORTS.uses
    await choose(chat, bot, **POLICY, exempt_members=[chat.id_of(chat.alice)])
    for text in EXPECTED:
        await chat.message_action(chat.admin, await flag(chat, bot, text), "report")
        await showing(chat.cards, text)
    found = await reasons_by_text(bot)
    assert all(Reason.REPORT in reasons for reasons in found.values())
    assert {text: tuple(r for r in found[text] if r != "report") for text in found} == EXPECTED


async def test_neutralize_and_post(chat, bot):
    await show_the_filters(chat)
    await choose(chat, bot, **POLICY)
    for text, reasons in EXPECTED.items():
        answer = await chat.neutralize(chat.alice, text)
        await eventually(lambda answer=answer: answer() and "Working on it" not in answer()[-1])
        request = await bot.database.read(requests.latest, chat.community, chat.id_of(chat.alice))
        assert request.reasons == reasons
    assert "Not political" in answer()[-1] and "Authoritarian" not in answer()[-1]

    assert len(EXPECTED) <= neutralize_routes.POSTS.uses
    for text, reasons in EXPECTED.items():
        answer = await chat.neutralize(chat.alice, STRIDENT)
        form = await chat.click_for_form(chat.alice, "Edit", on=answer)
        draft = await chat.submit(chat.alice, form, text=text)
        await showing(draft, text)
        state = PostingState.FLAGGED if reasons else PostingState.POSTED
        await showing(await chat.click(chat.alice, "Post", on=draft), POSTINGS[state])
        await bot.idle()
    assert len(chat.posts(chat.general)()) == 2


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_try_it_and_its_scan(chat, bot, visit, tmp_path):
    await choose(chat, bot, **POLICY)
    async with visit(chat.admin) as admin:
        for text, reasons in EXPECTED.items():
            _, page = await admin.post("try/place", text=text)
            placed = unescape(page.partition('id="place"')[2].partition("</section>")[0])
            assert ("Would be flagged" in placed) == bool(reasons)
            tags = [tag.lower() for tag in re.findall(r'class="tag.*?>(.*?)<', placed)]
            assert tags == wording.tags(in_order(reasons))

        upload = aiohttp.FormData({"csrf": admin.csrf})
        upload.add_field("export", "\n".join(EXPECTED).encode(), filename="posts.txt")
        await admin.ask("POST", "try/scan", data=upload)

        async def summary():
            return re.search(
                r"5 of 5 messages read, (\d) flagged", (await admin.ask("GET", "try"))[1]
            )

        assert (await eventually(summary))[1] == "3"

    (file := tmp_path / "posts.txt").write_text("\n".join(EXPECTED))
    scan = Scan(bot.runtime, "posts.txt", rewrite=False, home=chat.community)
    found = {line.row.text: line.verdict.reasons async for line in scan.lines(read_export(file))}
    assert found == EXPECTED


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_score_and_scan_agree_with_chat(chat, bot, environment, tmp_path, capsys):
    """They belong to no community, so only the threshold is shared."""

    async def polquad(*arguments):
        options = ("--json", "--threshold", "4", "--home", str(tmp_path / "apart"))
        assert await asyncio.to_thread(main, [*arguments, *options]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    await choose(chat, bot, threshold=4.0, incident_posts=99)
    for text in EXPECTED:
        await flag(chat, bot, text)
    live = [list(reasons) for reasons in (await reasons_by_text(bot)).values()]
    assert live[1:3] == [["partisan"], []]
    (tmp_path / "posts.txt").write_text("\n".join(EXPECTED))
    environment["POLQUAD_CALCULATOR"] = "encoder"
    scanned = await polquad("scan", "posts.txt", "--no-rewrite")
    scored = [(await polquad("score", text))[0] for text in EXPECTED]
    for field in ("reasons", "political", "label", "x", "y", "magnitude", "abusive", "threat"):
        assert [line[field] for line in scanned] == [line[field] for line in scored]
    assert [line["reasons"] for line in scored] == live
    assert [scored[-1][field] for field in ("x", "y", "label")] == [0, 0, "Not political"]


async def test_a_mark_and_its_row_are_all_that_a_reason_needs(chat, bot):
    await flag(chat, bot, "You are a pathetic idiot and everyone here is sick of you")
    card = await showing(chat.cards, "Case 1: attack on a member")
    assert "Not political" in card
    await showing(await chat.command(chat.admin, "queue attacks"), "Case 1 · attack")
    await showing(await chat.command(chat.admin, "report all"), "Attacks on members: 1")
    await age(chat, bot, 1, days=4)
    await showing(chat.cards, "Case 1: lapsed")
