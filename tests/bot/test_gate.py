import asyncio

import pytest

from bot.gate import Priority, PriorityGate
from core.errors import ProviderError


async def work(gate, priority, order, *, calls=1):
    with gate.work(priority):
        for _ in range(calls):
            async with gate.call():
                order.append(priority)
                await asyncio.sleep(0)
            await asyncio.sleep(0)


async def test_urgent_work_goes_first_and_keeps_its_turn():
    gate, order = PriorityGate(1), []
    async with gate.call():
        tasks = [asyncio.create_task(work(gate, p, order, calls=2)) for p in reversed(Priority)]
        await asyncio.sleep(0)
        assert order == []
    await asyncio.gather(*tasks)
    assert order[:3] == [Priority.INTERACTIVE, Priority.INTERACTIVE, Priority.SCORING]
    assert len(order) == 6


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


async def test_a_provider_fault_pauses_automatic_work_only():
    gate, order = PriorityGate(2, pause_seconds=0.2), []
    with pytest.raises(ProviderError):
        async with gate.call():
            raise ProviderError("Down.")
    await asyncio.gather(
        work(gate, Priority.SCORING, order), work(gate, Priority.INTERACTIVE, order)
    )
    assert order == [Priority.INTERACTIVE, Priority.SCORING]
