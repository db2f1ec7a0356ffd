"""A home of release 0.2.0 (schema 0015), with the cards that it sent. It wrote `0.2.0/` itself."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.settings import Settings
from storage.db.database import Database
from storage.db.encryption import Keys
from tests.released.test_promises import KEYS, holds, restore, stored_rows, with_reasons
from tests.support.chats import showing
from tests.support.running_bot import RunningBot
from tests.support.samples import REWRITE, THREAT

RELEASE = Path(__file__).with_name("0.2.0")
NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}


def lines(file):
    return [json.loads(line) for line in (RELEASE / file).read_text().splitlines()]


@pytest.fixture(params=KEYS)
def name(request, home, monkeypatch):
    for module in ("storage.privacy.expiry", "storage.cases.decisions"):
        monkeypatch.setattr(f"{module}.now", lambda: datetime(2027, 1, 3, tzinfo=UTC))
    restore(request.param, home, RELEASE)
    return request.param


@pytest.fixture
def bot(home, llm, name):
    return RunningBot(
        Settings(home=home, model=llm.model, api_base=llm.url, encryption_key=KEYS[name])
    )


def test_it_opens_whole_and_its_cases_gain_their_reasons(polquad, environment, home, name):
    before = stored_rows(home)
    with closing(Database.open(home, keys=Keys(KEYS[name]))):
        assert holds(stored_rows(home), with_reasons(before, stored_rows(home)))
    environment["POLQUAD_ENCRYPTION_KEY"] = KEYS[name] or ""
    listed = polquad("cases", "--json")
    assert holds(listed.lines, lines(f"{name}-cases.jsonl"))
    assert listed.column("political") == [None] * 7
    assert listed.column("reasons") == [
        ["partisan"],
        ["threat", "abuse", "partisan"],
        ["abuse", "partisan"],
        ["phrase"],
        ["unscored"],
        ["report"],
        [],
    ]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_its_cards_buttons_still_work(chat, bot, name):
    workspace = chat.slack.workspace
    history = workspace.channels[chat.review].history
    for card in lines(f"{name}-cards.jsonl"):
        sent = workspace.add_sent(chat.review, card["payload"] | NO_PREVIEWS)
        posted, sent.ts = history.pop(sent.ts), card["ts"] or sent.ts
        history[sent.ts] = posted | {"ts": sent.ts}

    await showing(await chat.click(chat.admin, "Case 2", containing="that match"), THREAT)
    await showing(await chat.click(chat.admin, "Perspectives", containing=REWRITE), "Libertarian")
    await showing(await chat.click(chat.admin, "Confirm", containing="URGENT"), "is confirmed")
    await showing(await chat.click(chat.admin, "Dismiss", containing=REWRITE), "is dismissed")
    await showing(chat.cards, "Case 2: confirmed")
    assert " of 10" in await showing(chat.cards, "Case 1: dismissed")
    assert [case.status for case in await bot.cases()][:3] == ["dismissed", "confirmed", "open"]
