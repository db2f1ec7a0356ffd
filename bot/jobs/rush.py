"""Holds back a community's rewrites while its posts come faster than they are scored.

The gate does this when the model is what is slow. With a fast provider the gate is idle, and
rewrites would take the processor from the intake and from scoring instead.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from core.message import Community

# Bridges the gap between two batches, or two jobs.
LINGER_SECONDS = 2.0
# So that rewrites trickle on under a flood that does not end.
LONGEST_WAIT_SECONDS = 20.0


class Rush:
    def __init__(self, model_width: int) -> None:
        self._model_width = model_width
        self._scoring: Counter[Community] = Counter()
        self._until: dict[Community, float] = {}

    def note(self, community: Community) -> None:
        self._until[community] = time.monotonic() + LINGER_SECONDS

    @contextmanager
    def scoring(self, community: Community) -> Iterator[None]:
        """More scoring jobs than the model takes at once are a rush."""
        self._scoring[community] += 1
        if self._scoring[community] > self._model_width:
            self.note(community)
        try:
            yield
        finally:
            self._scoring[community] -= 1

    async def wait_out(self, community: Community) -> None:
        latest = time.monotonic() + LONGEST_WAIT_SECONDS
        while True:
            left = min(latest, self._until.get(community, 0)) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(left)
