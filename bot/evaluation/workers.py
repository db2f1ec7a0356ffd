"""Does the steps of an evaluation side by side, and counts those that fail."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from rich.progress import Progress

from core.errors import BadReplyError

T = TypeVar("T")
R = TypeVar("R")


class Workers:
    def __init__(self, width: int, display: Progress) -> None:
        self._width = width
        self._display = display
        self.failures = 0

    async def map(
        self, title: str, step: Callable[[T], Awaitable[R]], inputs: Sequence[T]
    ) -> list[R | None]:
        """None stands for a bad reply. A fault of the provider ends everything."""
        results: list[R | None] = [None] * len(inputs)
        waiting = iter(enumerate(inputs))
        bar = self._display.add_task(title, total=len(inputs))

        async def work() -> None:
            for index, value in waiting:
                try:
                    results[index] = await step(value)
                except BadReplyError:
                    self.failures += 1
                self._display.advance(bar)

        tasks = [asyncio.create_task(work()) for _ in range(self._width)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._display.remove_task(bar)
        return results
