import asyncio

import pytest

from bot.llm.breaker import Breaker
from bot.llm.gate import PriorityGate
from core.errors import BadReplyError, ProviderError
from tests.support.samples import eventually


@pytest.fixture
def pauses(monkeypatch):
    pauses, sleep = [], asyncio.sleep

    async def record(seconds):
        pauses.append(seconds)
        await sleep(0)

    monkeypatch.setattr("bot.llm.breaker.sleep", record)
    return pauses


async def ride_out(fault, *probe_faults):
    """What `outage` was at each piece of news."""
    remaining, news = list(probe_faults), []

    async def probe():
        if remaining:
            raise remaining.pop(0)

    breaker = Breaker(
        "m", PriorityGate(1), probe, lambda: news.append(breaker.outage), first_pause_seconds=2
    )
    breaker.suspect(fault)
    is_well = await breaker.is_well()
    await eventually(lambda: news and news[-1] is None)
    return is_well, news


async def test_the_pause_grows_to_a_minute(pauses):
    down = ProviderError("m is down.")
    assert await ride_out(down, *[down] * 6) == (False, ["m is down."] * 6 + [None])
    assert pauses == [2, 4, 8, 16, 32, 60, 60]


async def test_retry_after_lengthens_a_pause_and_a_long_one_is_an_outage_at_once(pauses):
    def busy(seconds):
        return ProviderError("m is busy.", retry_after_seconds=seconds)

    assert await ride_out(busy(9)) == (False, [None])
    assert await ride_out(busy(900), busy(600), busy(1)) == (False, ["m is busy."] * 3 + [None])
    assert pauses == [9, 900, 600, 8]


@pytest.mark.parametrize("fault", [ProviderError("m", may_be_the_text=True), BadReplyError("m")])
async def test_a_fault_that_the_probe_does_not_draw_costs_no_pause(pauses, fault):
    assert await ride_out(fault) == (True, [None])
    assert pauses == [0]
    assert await ride_out(fault, fault) == (False, ["m", None])
