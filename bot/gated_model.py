"""A model whose every call waits its turn, is checked against the budgets and is charged."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from bot.breaker import Breaker
from bot.budget import Budget
from bot.gate import Priority, PriorityGate, current_community
from core.calculator import ANCHOR
from core.compass import Score
from core.errors import ModelError
from core.models import Model, Pick, Post, Prompt
from core.usage import Meter

T = TypeVar("T")


class GatedModel:
    def __init__(
        self, model: Model, gate: PriorityGate, budget: Budget, *, name: str, costs_money: bool
    ) -> None:
        self._model = model
        self._gate = gate
        self._budget = budget
        self.name = name
        self.costs_money = costs_money
        # Only a long-running process has one.
        self.breaker: Breaker | None = None

    @property
    def prompt_version(self) -> str:
        return self._model.prompt_version

    @property
    def deterministic(self) -> bool:
        return self._model.deterministic

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        return await self.call(lambda charged: self._model.score(posts, charged), meter)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        return await self.call(lambda charged: self._model.write(prompts, charged), meter)

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        return await self.call(lambda charged: self._model.choose(prompts, options, charged), meter)

    async def probe(self) -> None:
        with self._gate.work(Priority.INTERACTIVE):
            await self.score([Post(ANCHOR)], Meter())

    async def call(self, ask: Callable[[Meter], Awaitable[T]], meter: Meter) -> T:
        community = current_community()
        async with self._gate.call():
            await self._budget.check(community, costs_money=self.costs_money)
            try:
                return await ask(self._budget.meter(meter, community, self.name))
            except ModelError as error:
                # While the slot is still ours, so that the probe gets it.
                if self.breaker:
                    self.breaker.suspect(error)
                raise
            finally:
                await self._budget.save()

    async def close(self) -> None:
        if self.breaker:
            await self.breaker.close()
        await self._model.close()
