import json
from pathlib import Path

import pytest

from bot.app.retry import retry_all
from bot.features.review import wording
from tests.support.chats import showing
from tests.support.limits import counted, on_slack
from tests.support.provider import REFUSAL, http_error
from tests.support.samples import CHAT, CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT


def refuses(request):
    is_spoiled = request.kind == "write" or any(
        word in request.text for word in ("crooks", "prefer")
    )
    return REFUSAL if is_spoiled or CHAT in request.text else None


@pytest.fixture
def failed_scan(polquad, llm, environment):
    environment.update(POLQUAD_CONCURRENCY="1", POLQUAD_PASSES="1")
    texts = (STRIDENT, STRIDENT_LEFT, CIVIL, f"{CIVIL} Again.", f"{CIVIL} And again.")
    Path("chat.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    llm.fault = refuses
    assert polquad("scan", "chat.jsonl", "--no-screen").status == 1


def test_failures_are_rerun_with_no_bot_until_none_is_left(polquad, llm, failed_scan):
    again = polquad("retry", "--json")
    assert (again.status, again.column("outcome")) == (1, ["failed"] * 5)
    assert all(again.column("error")) and "5 failed again" in again.err

    llm.fault = None
    mended = polquad("retry", "--json")
    assert mended.status == 0 and mended.column("stage") == ["rewrite", *["score"] * 4]
    assert mended.column("outcome") == ["rewritten", "flagged", *["scored"] * 3]
    assert polquad("cases", "--json").column("rewrite")[0] == mended.column("rewrite")[0] == REWRITE
    assert polquad("retry").out == "Nothing has failed.\n"


def test_it_stops_at_an_outage_or_a_cap_and_loses_nothing(polquad, llm, environment, failed_scan):
    llm.fault = http_error(401)
    stopped = polquad("retry", "--json")
    assert (stopped.status, len(stopped.lines)) == (1, 4) and "no valid API key" in stopped.err

    llm.fault, environment["POLQUAD_DAILY_TOKENS"] = None, "0"
    capped = polquad("retry")
    assert (capped.status, capped.out) == (1, "") and "is spent" in capped.err
    del environment["POLQUAD_DAILY_TOKENS"]
    assert "Retried 5: 5 succeeded" in polquad("retry").out


@on_slack
@pytest.mark.usefixtures("watching")
async def test_a_running_bot_shows_the_results(chat, bot, llm):
    llm.fault = refuses
    for text in (STRIDENT, STRIDENT_LEFT):
        await chat.post(chat.alice, chat.general, text)
    await chat.message_action(chat.admin, await chat.post(chat.alice, chat.general, CHAT), "report")
    await showing(chat.cards, wording.REWRITE_FAILED)
    await showing(chat.cards, wording.SCORE_FAILED)
    await counted(bot, chat.community, flagged=1, failed=1, screened=1)

    llm.fault = None
    assert await retry_all(bot.settings, as_json=False)
    await bot.idle()
    cards = "\n".join(chat.cards())
    assert len(chat.cards()) == 3 and REWRITE in cards and STRIDENT_LEFT in cards
    assert wording.REWRITE_FAILED not in cards and wording.SCORE_FAILED not in cards
    assert await bot.counts() == {"flagged": 2, "screened": 1}
