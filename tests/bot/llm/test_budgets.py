import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bot.features.neutralize import wording
from bot.features.settings.notices import ENDED_TITLES, TITLES
from bot.llm.gate import Priority
from bot.llm.providers import configured_models, price_remark
from bot.runtime import open_runtime
from bot.settings import Settings
from core.chat.message import Community
from core.errors import BadReplyError, BudgetError
from core.models import Post
from core.usage import Meter
from storage import communities
from storage.communities import configuration, spending
from storage.privacy import erase_community
from storage.tables import Topic
from tests.support.chats import showing
from tests.support.limits import NEIGHBOUR, counted, notices_in, on_slack, post_next_door
from tests.support.provider import HANG, REFUSAL
from tests.support.samples import CIVIL, COMMUNITY, REWRITE, STRIDENT, eventually

OTHER = Community("discord", "2")
# Of each reply of the loopback provider.
TOKENS = 110


class Clock:
    """Stands still at midday, so that no test meets midnight by chance."""

    at = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    for module in (
        "bot.llm.budget",
        "storage.communities",
        "storage.communities.spending",
        "storage.communities.notices",
    ):
        monkeypatch.setattr(f"{module}.now", lambda: clock.at)
    monkeypatch.setattr("storage.tables.base.now", lambda: clock.at)
    return clock


@pytest.fixture
async def opened(home, llm, database):
    for community in (COMMUNITY, OTHER):
        await database.write(communities.ensure, community)
    return lambda model=llm.model, **caps: open_runtime(
        Settings(home=home, model=model, api_base=llm.url, calculator="model", **caps)
    )


async def ask(runtime, community=None):
    with runtime.gate.work(Priority.SCORING, community):
        await runtime.model.score([Post(CIVIL)], Meter())


async def calls_allowed(runtime, community=None):
    for made in range(10):
        try:
            await ask(runtime, community)
        except BudgetError:
            return made
    return None


@pytest.mark.parametrize(
    ("model", "cap", "amount"),
    [
        ("openai/loopback", "tokens", 3 * TOKENS),
        # $0.000021 a call, by its list price.
        ("openai/gpt-4o-mini", "dollars", 0.00005),
        # $0.0011 a call, by the price assumed for a model that has none.
        ("openai/loopback", "dollars", 0.003),
    ],
)
async def test_each_cap_stops_calls_until_the_next_day(opened, llm, clock, model, cap, amount):
    async with opened(model, **{f"community_daily_{cap}": amount}) as runtime:
        assert [await calls_allowed(runtime, each) for each in (COMMUNITY, OTHER)] == [3, 3]
    clock.at += timedelta(days=1)
    async with opened(model, **{f"daily_{cap}": amount}) as runtime:
        assert [await calls_allowed(runtime, each) for each in (COMMUNITY, OTHER, None)] == [
            3,
            0,
            0,
        ]
    assert len(llm.requests) == 9


async def test_processes_share_a_budget_and_erasure_gives_nothing_back(opened, database):
    async with opened(daily_tokens=2 * TOKENS) as first, opened(daily_tokens=2 * TOKENS) as second:
        await ask(first, COMMUNITY)
        await database.write(erase_community, COMMUNITY)
        assert await calls_allowed(second, COMMUNITY) == 1
        assert await calls_allowed(first, OTHER) == 0


async def test_a_communitys_day_ends_at_its_own_midnight(opened, database, clock):
    await database.write(configuration.change, COMMUNITY, {"time_zone": "Asia/Tokyo"}, actor=None)
    async with opened(community_daily_tokens=1) as runtime:
        await ask(runtime, COMMUNITY)
        with pytest.raises(BudgetError, match="midnight, Asia/Tokyo") as raised:
            await ask(runtime, COMMUNITY)
        assert raised.value.until == clock.at + timedelta(hours=3)
        clock.at = raised.value.until
        assert await calls_allowed(runtime, COMMUNITY) == 1


async def test_failed_and_cancelled_calls_are_charged(opened, database, llm):
    async with opened() as runtime:
        llm.fault = REFUSAL
        with pytest.raises(BadReplyError):
            await ask(runtime, COMMUNITY)
        llm.fault = HANG
        hanging = asyncio.create_task(ask(runtime, OTHER))
        await eventually(lambda: len(llm.requests) == 4)
        hanging.cancel()
        await asyncio.wait([hanging])
    failed = await database.read(spending.community_today, COMMUNITY)
    cancelled = await database.read(spending.community_today, OTHER)
    assert failed.tokens == 3 * TOKENS and cancelled.tokens > TOKENS
    assert (await database.read(spending.overall_today)).tokens == failed.tokens + cancelled.tokens


async def test_only_a_cap_in_tokens_stops_a_model_that_costs_no_money(opened):
    async with opened(daily_dollars=0) as runtime:
        await runtime.models.budget.check(COMMUNITY, costs_money=False)
        assert await calls_allowed(runtime) == 0
    async with opened(daily_tokens=0) as runtime:
        with pytest.raises(BudgetError, match="POLQUAD_DAILY_TOKENS"):
            await runtime.models.budget.check(COMMUNITY, costs_money=False)


def price_remarks(settings):
    return list(filter(None, (price_remark(it, settings) for it in configured_models(settings))))


def test_a_cap_in_money_is_explained_for_each_model_with_no_price():
    models = {"model": "openai/loopback", "fallback_model": "local"}
    unpriced, embedded = price_remarks(Settings(daily_dollars=1, **models))
    assert "$10 per million tokens" in unpriced and "never stops it" in embedded
    assert not price_remarks(Settings(daily_tokens=1, **models))
    assert not price_remarks(Settings(daily_dollars=1, model="gemini/gemini-2.5-flash-lite"))


@on_slack
@pytest.mark.usefixtures("watching")
async def test_a_capped_community_pauses_alone_says_so_and_resumes(chat, bot, clock, caplog):
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, REWRITE)
    await bot.idle()
    cap = (await bot.database.read(spending.community_today, chat.community)).tokens + TOKENS
    await bot.restart(community_daily_tokens=cap)
    for number in range(2):
        await chat.post(chat.alice, chat.general, f"{CIVIL} Take {number}.")
        await counted(bot, chat.community, flagged=1, scored=1, **{"waiting": 1} if number else {})
    assert "POLQUAD_COMMUNITY_DAILY_TOKENS" in await showing(chat.cards, TITLES[Topic.BUDGET])
    status = await showing(await chat.command(chat.admin, "status"), TITLES[Topic.BUDGET])
    assert f"{cap:,} of {cap:,} tokens" in status
    await showing(await chat.neutralize(chat.alice, STRIDENT), wording.OVER_BUDGET)
    await post_next_door(bot, f"{CIVIL} Next door.")
    await counted(bot, NEIGHBOUR, scored=1)
    assert caplog.text.count("budget (POLQUAD_COMMUNITY_DAILY_TOKENS) is spent") == 1

    await bot.restart()
    clock.at += timedelta(days=1)
    await counted(bot, chat.community, flagged=1, scored=2)
    assert len(notices_in(chat.cards(), Topic.BUDGET)) == 1


@on_slack
@pytest.mark.usefixtures("watching")
async def test_a_raised_cap_lifts_the_pause_at_once(chat, bot):
    await bot.restart(daily_dollars=0)
    await chat.post(chat.alice, chat.general, STRIDENT)
    await showing(chat.cards, "overall daily budget")
    await bot.restart(daily_dollars=5)
    await showing(chat.cards, ENDED_TITLES[Topic.BUDGET])
    await showing(chat.cards, REWRITE)


def test_commands_stop_at_the_cap_and_a_scan_resumes(polquad, environment, llm, clock):
    environment.update(POLQUAD_DAILY_TOKENS="330", POLQUAD_PASSES="1", POLQUAD_CONCURRENCY="1")
    Path("chat.jsonl").write_text("\n".join(json.dumps({"text": f"{CIVIL} {n}"}) for n in range(4)))
    stopped = polquad("scan", "chat.jsonl", "--json", "--no-screen")
    assert (stopped.status, stopped.column("outcome")) == (1, ["scored"] * 2)
    assert "POLQUAD_DAILY_TOKENS" in stopped.err and "resume" in stopped.err
    refused = polquad("score", STRIDENT)
    assert (refused.status, refused.out) == (1, "") and "is spent" in refused.err

    clock.at += timedelta(days=1)
    resumed = polquad("scan", "chat.jsonl", "--json", "--no-screen")
    assert (resumed.status, resumed.column("outcome")) == (0, ["scored"] * 4)
    assert len(llm.requests) == 5


async def test_calls_in_flight_overshoot_by_less_than_one_call(opened, llm):
    llm.latency_seconds = 0.05
    async with opened(daily_tokens=5 * TOKENS + 1, concurrency=8) as runtime:
        calls = (runtime.model.score([Post(f"Post {number}")], Meter()) for number in range(20))
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert len(llm.requests) == 6
    assert sum(isinstance(outcome, BudgetError) for outcome in outcomes) == 14
