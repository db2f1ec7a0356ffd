import json
from datetime import timedelta

import pytest

from adapters.exports.articles import MAX_FILE_BYTES, TOO_LARGE
from bot.chat.routes import Control, control_id
from bot.features.lens import routes
from bot.features.lens import wording as lens_wording
from bot.features.privacy import wording as privacy_wording
from bot.llm import gate
from core.chat.card import Button, Card
from core.clock import now
from core.errors import GoneError
from core.lens.framing_map import Source
from storage.privacy import erase_member
from storage.privacy.expiry import expire
from storage.tables import LensRequest
from tests.support import lens_samples as sample
from tests.support.chats import showing
from tests.support.file_host import FileHost
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import CIVIL, REWRITE, STRIDENT, eventually

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)

PASTE = f"lens {sample.ARTICLE}"
PAGE = f"<html><title>Fares</title><nav>Menu</nav><p>{sample.ARTICLE}</p></html>".encode()


@pytest.fixture(autouse=True)
def _scripted(llm):
    sample.teach_lens(llm)


@pytest.fixture
def host(monkeypatch):
    """Both platforms' own file host."""
    with FileHost() as serving:
        monkeypatch.setattr("simcord.backend.cdn.CDN_BASE", serving.url)
        for platform in ("discord", "slack"):
            monkeypatch.setattr(f"adapters.{platform}.platform.FILE_HOSTS", (serving.url,))
        yield serving


def asked(llm, words):
    return [request.text for request in llm.requests if words in request.text]


async def stored(chat, bot):
    return await bot.database.read(lambda s: list(s.exec(LensRequest.of(chat.community))))


@pytest.mark.shipped
async def test_pasted_text_gets_a_private_card_and_a_page_for_its_member_alone(chat, bot):
    replies = await chat.command(chat.alice, PASTE)
    card = await showing(replies, sample.SUMMARY)
    for words in (sample.PROGRESSIVE, sample.CONSERVATIVE, "cruel, heartless", lens_wording.CAVEAT):
        assert words in card
    assert not chat.posts(chat.general)()

    given = await chat.click(chat.alice, lens_wording.OPEN, on=replies)
    page = (await eventually(lambda: chat.files_given(chat.alice, given)))[routes.FILENAME]
    assert sample.FACT.encode() in page and b'<sup id="quote-1">' in page

    await showing(await chat.command(chat.admin, "lens"), lens_wording.NO_MAP)
    [request] = await stored(chat, bot)
    stolen = Card("Stolen", buttons=(Button(control_id(Control.MAP_PAGE, request.id), "Try"),))
    await chat.platform.send(chat.community, chat.id_of(chat.review), stolen, key="stolen")
    await showing(await chat.click(chat.admin, "Try"), lens_wording.GONE)


async def test_a_link_is_never_opened_and_its_preview_is_named_as_such(chat, llm):
    with FileHost() as site:
        link = f"{site.url}/story"
        await showing(await chat.command(chat.alice, f"lens {link}"), lens_wording.NO_PREVIEW)
        assert not llm.requests
        post = await chat.post_link(chat.admin, link, title="Fares up", description=sample.ARTICLE)
        card = await showing(await chat.message_action(chat.alice, post, "lens"), sample.SUMMARY)
        assert lens_wording.SOURCES[Source.PREVIEW] in card and asked(llm, "Fares up")
        card = await showing(await chat.command(chat.admin, f"{PASTE} {link}"), sample.SUMMARY)
        assert lens_wording.SOURCES[Source.TEXT_WITH_LINK] in card
        assert site.requests == []


async def test_an_attached_page_is_downloaded_and_a_bad_file_is_explained(chat, llm, host):
    async def mapped(name, content, words):
        post = await chat.post_file(chat.admin, host, name, content)
        await showing(await chat.message_action(chat.alice, post, "lens"), words)

    await mapped("photo.png", b"\x89PNG", lens_wording.NOT_A_TEXT_FILE)
    await mapped("huge.txt", b"x" * (MAX_FILE_BYTES + 1), TOO_LARGE)
    assert host.requests == []
    await mapped("long.txt", b"word " * 7000, "the limit is 30,000")
    assert not llm.requests
    await mapped("fares.html", PAGE, sample.SUMMARY)
    assert not asked(llm, "Menu")
    token = f"Bearer {chat.slack.bot_token}" if chat.name == "slack" else None
    assert host.requests[-1].get("Authorization") == token


async def test_a_file_on_another_host_is_not_downloaded(chat, monkeypatch):
    with FileHost() as other:
        monkeypatch.setattr("simcord.backend.cdn.CDN_BASE", other.url)
        post = await chat.post_file(chat.admin, other, "fares.html", PAGE)
        await showing(await chat.message_action(chat.alice, post, "lens"), "own file host")
        assert other.requests == []


@on_discord
async def test_the_command_takes_a_file_on_discord(chat, host):
    host.otherwise = (200, {}, PAGE)
    result = await chat.alice.slash(chat.general, "polquad lens", file=("fares.html", PAGE))
    await showing(chat._replies(result), sample.SUMMARY)


async def test_a_long_post_resumes_after_a_restart_and_outlives_its_reply(
    chat, bot, llm, monkeypatch
):
    monkeypatch.setattr("core.lens.article.PART_CHARACTERS", 100)
    # An outage that begins with the second part.
    llm.fault = lambda _: http_error(401) if asked(llm, "in May") else None
    post = await chat.post(chat.admin, chat.general, sample.ARTICLE)
    replies = await chat.message_action(chat.alice, post, "lens")
    await eventually(lambda: asked(llm, "in May"))
    await showing(await chat.click(chat.alice, lens_wording.CHECK, on=replies), "1 of 2 parts")
    await showing(await chat.command(chat.alice, PASTE), lens_wording.ALREADY_READING)

    async def expired(*_):
        raise GoneError("The reply has expired.")

    await bot.stop()
    llm.requests.clear()
    monkeypatch.setattr(chat.platform, "update_reply", expired, raising=False)
    llm.fault = None
    await bot.start(chat)
    await bot.idle()
    assert len(asked(llm, "what happened")) == 1
    assert sample.SUMMARY not in "".join(replies())
    await showing(await chat.command(chat.alice, "lens"), sample.SUMMARY)


@on_slack
@pytest.mark.usefixtures("watching")
async def test_neutralize_and_scoring_wait_for_one_call_at_most(chat, bot, llm, hold, monkeypatch):
    waiting = []
    await bot.restart(concurrency=1)
    # The first score calibrates, and any other waits for that instead of at the gate.
    await showing(await chat.neutralize(chat.admin, CIVIL), REWRITE)
    llm.requests.clear()

    def note(self, work, turn, add=gate._RoundRobin.add):
        waiting.append(work.priority.name)
        add(self, work, turn)

    monkeypatch.setattr("bot.llm.gate._RoundRobin.add", note)
    release = hold(lambda request: request.text.startswith("Article: "))
    replies = await chat.command(chat.alice, f"lens {sample.long_article(2)}")
    await eventually(lambda: llm.requests)
    answer = await chat.neutralize(chat.admin, STRIDENT)
    await chat.post(chat.alice, chat.general, f"{STRIDENT} Again!")
    await eventually(lambda: {"INTERACTIVE", "SCORING"} <= set(waiting))
    release.set()
    await showing(answer, REWRITE)
    await showing(replies, sample.SUMMARY)

    is_lens = [request.text.startswith(("Sentence", "Article")) for request in llm.requests]
    first_call = is_lens.index(False)
    others = llm.requests[first_call : is_lens.index(True, first_call)]
    assert first_call == 4
    assert any(request.kind == "write" for request in others)
    assert any(request.kind == "score" for request in others)


@on_slack
async def test_failures_rate_limits_and_budgets_are_said(chat, bot, llm, monkeypatch):
    monkeypatch.setattr("adapters.models.hosted.model._backoff", lambda _: 0)
    llm.fault = lambda request: REFUSAL if request.text.startswith("Article") else None
    await showing(await chat.command(chat.alice, PASTE), lens_wording.FAILED)
    llm.fault = None
    for _ in range(routes.LIMIT.uses - 1):
        await showing(await chat.command(chat.alice, PASTE), sample.SUMMARY)
    await showing(await chat.command(chat.alice, PASTE), "reached the limit")
    assert len(await stored(chat, bot)) == routes.LIMIT.uses

    # The budget runs out with the next call.
    llm.requests.clear()
    monkeypatch.setattr(
        "bot.llm.budget.Cap.reached_by", lambda *_, **__: llm.requests and "SETTING"
    )
    await bot.restart(daily_tokens=1)
    await chat.command(chat.admin, PASTE)
    await eventually(lambda: llm.requests)
    await showing(await chat.command(chat.alice, PASTE), lens_wording.OVER_BUDGET)
    replies = await chat.command(chat.admin, "lens")
    await showing(replies, lens_wording.PAUSED)
    assert not asked(llm, "both sides agree")
    monkeypatch.setattr("bot.llm.budget.Cap.reached_by", lambda *_, **__: None)
    await showing(replies, sample.SUMMARY)


@on_slack
async def test_a_map_is_in_the_download_is_erased_with_its_author_and_expires(chat, bot):
    post = await chat.post(chat.admin, chat.general, sample.ARTICLE)
    await showing(await chat.message_action(chat.alice, post, "lens"), sample.SUMMARY)
    await bot.idle()
    shown = await chat.command(chat.alice, "privacy")
    given = await chat.click(chat.alice, privacy_wording.DOWNLOAD, on=shown)
    [file] = (await eventually(lambda: chat.files_given(chat.alice, given))).values()
    assert json.loads(file)["framing_maps"][0]["map"]["summary"] == sample.SUMMARY

    await bot.database.write(erase_member, chat.community, chat.id_of(chat.admin))
    assert await stored(chat, bot) == []
    await showing(await chat.command(chat.alice, PASTE), sample.SUMMARY)
    await expire(bot.database, now() + timedelta(hours=23))
    assert await stored(chat, bot)
    await expire(bot.database, now() + timedelta(hours=25))
    assert await stored(chat, bot) == []
