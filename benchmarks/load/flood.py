"""Sends posts to a running bot as fast as it takes them, and commands meanwhile."""

import asyncio
import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from storage.db.database import Database
from storage.intake import receipts
from storage.tables import Outcome

# Posts sent and not yet stored. Enough that the bot never waits for the sender.
IN_FLIGHT = 500
COMMAND_SECONDS = 0.5
POLL_SECONDS = 0.1
STALLED_SECONDS = 180


@dataclass(frozen=True)
class Flood:
    posts: int
    seconds_to_store: float
    # Until every post has its outcome. Rewrites run alongside, and may take longer.
    seconds_to_score: float
    cpu_seconds: float
    acknowledgements: Sequence[float]
    peak_bytes: int
    # Since the bot started.
    outcomes: Counter[Outcome]


async def flood(bot: Any, site: Any, database: Database, texts: Sequence[str]) -> Flood:
    watch = _Watch(bot, site, database)
    earlier, cpu = (await watch.look()).total(), _cpu_seconds(bot.process.pid)
    acknowledgements: list[float] = []

    async def keep_asking() -> None:
        while True:
            await asyncio.sleep(COMMAND_SECONDS)
            acknowledgements.append(await site.ask_for_status())

    start, asking = time.perf_counter(), asyncio.create_task(keep_asking())
    try:
        for sent, text in enumerate(texts, earlier):
            while sent - watch.outcomes.total() >= IN_FLIGHT:
                await watch.look()
            await site.post(text)
        while watch.outcomes.total() < earlier + len(texts):
            await watch.look()
        stored = time.perf_counter() - start
        while watch.outcomes[Outcome.WAITING]:
            await watch.look()
        scored = time.perf_counter() - start
        if asking.done():
            raise SystemExit(f"A command was not acknowledged: {asking.exception()}")
    finally:
        asking.cancel()
    cpu, peak = _cpu_seconds(bot.process.pid) - cpu, _peak_bytes(bot.process.pid)
    return Flood(len(texts), stored, scored, cpu, acknowledgements, peak, watch.outcomes)


class _Watch:
    def __init__(self, bot: Any, site: Any, database: Database) -> None:
        self._bot, self._site, self._database = bot, site, database
        self._changed_at = time.monotonic()
        self.outcomes: Counter[Outcome] = Counter()

    async def look(self) -> Counter[Outcome]:
        await asyncio.sleep(POLL_SECONDS)
        outcomes = await self._database.read(receipts.totals, self._site.community)
        if outcomes != self.outcomes:
            self.outcomes, self._changed_at = outcomes, time.monotonic()
        is_stalled = time.monotonic() - self._changed_at > STALLED_SECONDS
        if is_stalled or self._bot.process.returncode is not None:
            raise SystemExit(f"The bot stopped working, at {dict(outcomes)}.")
        return outcomes


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user, system = fields[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _peak_bytes(pid: int) -> int:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024
