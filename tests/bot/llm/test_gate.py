import asyncio

import pytest

from bot.llm.gate import MOST_TURNS_PASSED_OVER, Priority, PriorityGate
from core.errors import ProviderError


async def work(gate, priority, order, *, calls=1, community=None):
    with gate.work(priority, community):
        for _ in range(calls):
            async with gate.call():
                order.append(community or priority)
                await asyncio.sleep(0)
            await asyncio.sleep(0)


async def test_urgent_work_goes_first_and_keeps_its_turn():
    gate, order = PriorityGate(1), []
    async with gate.call():
        tasks = [asyncio.create_task(work(gate, p, order, calls=2)) for p in reversed(Priority)]
        await asyncio.sleep(0)
        assert order == []
    await asyncio.gather(*tasks)
    assert order[:3] == [Priority.INTERACTIVE, Priority.INTERACTIVE, Priority.REQUESTED]
    assert order.index(Priority.SCORING) < order.index(Priority.REWRITING) and len(order) == 8


@pytest.mark.parametrize("after_admission", [False, True])
async def test_a_cancelled_waiter_gives_its_slot_back(after_admission):
    gate, order = PriorityGate(1), []
    async with gate.call():
        doomed = asyncio.create_task(work(gate, Priority.INTERACTIVE, order))
        await asyncio.sleep(0)
        if not after_admission:
            doomed.cancel()
    doomed.cancel()
    await asyncio.wait_for(work(gate, Priority.REWRITING, order), 10)
    assert order == [Priority.REWRITING]


async def order_of(*waiting):
    gate, order = PriorityGate(1), []
    async with gate.call():
        tasks = [asyncio.create_task(work(gate, p, order, community=c)) for p, c in waiting]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    return order


@pytest.mark.parametrize("priority", list(Priority))
async def test_a_busy_community_takes_turns_with_a_quiet_one(priority):
    flood = priority if priority is Priority.INTERACTIVE else Priority.SCORING
    order = await order_of(*[(flood, "busy")] * 20, (priority, "quiet"), (priority, "quiet"))
    assert order[:4] == ["busy", "quiet", "busy", "quiet"]


async def test_a_rewrite_that_has_begun_is_not_passed_over_for_ever():
    order = await order_of((Priority.REWRITING, None), *[(Priority.SCORING, None)] * 100)
    assert order.index(Priority.REWRITING) == MOST_TURNS_PASSED_OVER


async def test_a_shut_gate_holds_or_turns_away_automatic_work_only():
    gate, order = PriorityGate(1), []
    gate.hold(None)
    held = asyncio.create_task(work(gate, Priority.SCORING, order))
    await work(gate, Priority.INTERACTIVE, order)
    gate.turn_away(None, "Down.")
    with pytest.raises(ProviderError, match="Down"):
        await held
    await work(gate, Priority.INTERACTIVE, order)
    gate.reopen(None)
    await work(gate, Priority.REWRITING, order)
    assert order == [Priority.INTERACTIVE, Priority.INTERACTIVE, Priority.REWRITING]
