import asyncio
from contextlib import ExitStack

from bot.jobs import worker
from bot.jobs.worker import ScoringBacklog
from core.chat.message import Community

BUSY, QUIET = Community("slack", "T1"), Community("slack", "T2")


async def waits(rush, community):
    waiting = asyncio.create_task(rush.wait_out(community))
    await asyncio.sleep(0)
    return waiting.cancel()


async def test_only_a_community_with_more_to_score_than_the_model_takes_is_held_back(monkeypatch):
    monkeypatch.setattr(worker, "LINGER_SECONDS", 3600)
    rush = ScoringBacklog(model_width=2)
    with ExitStack() as jobs:
        for community in (BUSY, BUSY, QUIET):
            jobs.enter_context(rush.scoring(community))
        assert not await waits(rush, BUSY)
        jobs.enter_context(rush.scoring(BUSY))
        assert await waits(rush, BUSY)
        assert not await waits(rush, QUIET)


async def test_a_flood_that_does_not_end_cannot_hold_a_rewrite_for_ever(monkeypatch):
    monkeypatch.setattr(worker, "LINGER_SECONDS", 3600)
    monkeypatch.setattr(worker, "LONGEST_WAIT_SECONDS", 0.01)
    rush = ScoringBacklog(model_width=1)
    rush.note(BUSY)
    assert await waits(rush, BUSY)
    await asyncio.wait_for(rush.wait_out(BUSY), 60)
