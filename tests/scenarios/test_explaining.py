import json
import re

import pytest

from bot.features.neutralize import wording as neutralize_wording
from bot.features.privacy import wording as privacy_wording
from bot.features.privacy.download import FILENAME
from bot.features.review import wording as review_wording
from core.scoring.reasons import Reason
from storage.privacy import erase_member
from storage.tables import ExplanationState
from tests.support.chats import showing
from tests.support.desk import choose, flag, take_messages
from tests.support.provider import REFUSAL
from tests.support.samples import CHAT, REWRITE, STRIDENT, STRIDENT_LEFT
from tests.support.slack_server.reading import nodes

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)

LINE = "It insults ("


def is_explaining(request):
    return request.kind == "explain"


def highlights(chat, view):
    """The bold parts of the quotes in the newest message."""
    message = view.messages()[-1]
    if chat.name == "discord":
        [embed] = message.embeds
        markdown = "\n".join([embed.description or "", *(field.value for field in embed.fields)])
        quoted = "\n".join(line for line in markdown.splitlines() if line.startswith("> "))
        return re.findall(r"\*\*(.+?)\*\*", quoted)
    quotes = [node for node in nodes(message.payload) if node.get("type") == "rich_text_quote"]
    return [part["text"] for quote in quotes for part in quote["elements"] if "style" in part]


async def nudging(chat, bot):
    await choose(chat, bot, channel=chat.general, mode="nudge")
    await take_messages(chat, bot, chat.alice)
    return chat.directs(chat.alice)


async def test_the_card_says_why_at_once_and_so_does_the_nudge(chat, bot, llm, hold):
    directs, rewriting = await nudging(chat, bot), hold(lambda request: request.kind == "write")
    await chat.post(chat.alice, chat.general, STRIDENT)
    card = await showing(chat.cards, Reason.PARTISAN.rule.wording.why)
    assert review_wording.REWRITE_WAITING in card

    rewriting.set()
    await showing(directs, "What weighed most")
    for view in (chat.cards, directs):
        assert len(view()) == 1 and "traitors" in " ".join(highlights(chat, view))
    assert not any(map(is_explaining, llm.requests))


async def test_an_edit_moves_the_marks_or_takes_them_away(chat, bot):
    post = await flag(chat, bot)
    await chat.edit(chat.alice, post, STRIDENT_LEFT)
    assert "traitors" not in await showing(chat.cards, "crooks")
    assert "crooks" in " ".join(highlights(chat, chat.cards))
    await chat.edit(chat.alice, post, CHAT)
    assert "weighed most" not in await showing(chat.cards, review_wording.POST_CLEARED)
    assert highlights(chat, chat.cards) == []


async def test_a_long_posts_card_shows_the_passage(chat, bot):
    calm = " ".join(f"We planted row {number} of the beans." for number in range(58))
    await flag(chat, bot, f"{calm} I am going to _st\u0430b_ you, @everyone!")
    card = await showing(chat.cards, "URGENT")
    assert "st\u0430b" in card.partition(review_wording.PASSAGE)[2][:500]
    assert "st\u0430b" in await showing(await chat.command(chat.admin, "queue"), "THREAT")


async def test_why_explains_an_answer_and_can_be_asked_again_after_a_failure(chat, bot, llm):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    assert not any(map(is_explaining, llm.requests))

    llm.fault = lambda request: REFUSAL if is_explaining(request) else None
    failed = await chat.click(chat.alice, "Why?", on=answer)
    assert REWRITE in await showing(failed, neutralize_wording.UNEXPLAINED[ExplanationState.FAILED])

    llm.fault = None
    explained = await chat.click(chat.alice, "Why?", on=failed)
    assert REWRITE in await showing(explained, LINE)
    assert "traitors" in " ".join(highlights(chat, explained))
    assert list(explained.buttons()) == ["Edit", "Post", *neutralize_wording.TRY_AGAIN.values()]
    await showing(await chat.command(chat.alice, "last"), LINE)


@on_slack
async def test_why_stops_at_a_spent_budget(chat, bot, llm):
    answer = await chat.neutralize(chat.alice, STRIDENT)
    await showing(answer, REWRITE)
    await bot.idle()
    await bot.restart(daily_tokens=1)
    await showing(await chat.click(chat.alice, "Why?", on=answer), neutralize_wording.OVER_BUDGET)
    assert not any(map(is_explaining, llm.requests))


@on_slack
async def test_an_explanation_is_in_the_download_and_is_erased(chat, bot):
    await flag(chat, bot)
    replies = await chat.click(
        chat.alice, privacy_wording.DOWNLOAD, on=await chat.command(chat.alice, "privacy")
    )
    await showing(replies, privacy_wording.DOWNLOAD_TITLE)
    [case] = json.loads(chat.files_given(chat.alice, replies)[FILENAME])["cases"]
    assert "traitors" in " ".join(case["explanation"]["phrases"])

    await bot.database.write(erase_member, chat.community, chat.id_of(chat.alice))
    await bot.idle()
    assert (await bot.cases())[0].explanation is None and "traitors" not in chat.cards()[0]
