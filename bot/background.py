"""Tasks that outlive the job which starts them."""

import asyncio
from collections.abc import Collection, Coroutine
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")


class Background:
    """They run in the context that this was made in: a job's priority and claim end with it."""

    def __init__(self) -> None:
        self._context = copy_context()
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work, context=self._context.copy())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def wait(self) -> None:
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def close(self) -> None:
        await cancel_all(list(self._tasks))


async def cancel_all(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
