"""A short memory for lookups."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class BriefCache(Generic[Value]):
    """Callers that ask at once share one lookup. A failure is not remembered."""

    def __init__(self, lifetime_seconds: float) -> None:
        self._lifetime_seconds = lifetime_seconds
        # Oldest first.
        self._entries: dict[str, tuple[float, asyncio.Task[Value]]] = {}

    async def get(self, key: str, load: Callable[[], Coroutine[Any, Any, Value]]) -> Value:
        now = time.monotonic()
        for old_key, (loaded_at, _) in list(self._entries.items()):
            if now - loaded_at < self._lifetime_seconds:
                break
            self._entries.pop(old_key, None)
        entry = self._entries.get(key)
        if entry is None or not _is_usable(entry[1]):
            self._entries.pop(key, None)
            entry = self._entries[key] = (now, asyncio.create_task(load()))
        return await asyncio.shield(entry[1])


def _is_usable(task: asyncio.Task[Value]) -> bool:
    if not task.done():
        # A job may run on a loop of its own, which cannot await this one's task.
        return task.get_loop() is asyncio.get_running_loop()
    return not task.cancelled() and task.exception() is None
