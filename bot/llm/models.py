"""The main model and its fallback, each behind its gate, and which takes the work now."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from adapters.models.calculator.reader import EncoderReader
from adapters.models.encoder import SentenceEncoder
from bot.background import Background
from bot.llm.breaker import Breaker
from bot.llm.budget import Budget
from bot.llm.gate import Priority, PriorityGate, current_community
from bot.llm.providers import ModelChoice, build, configured_models, price_remark
from bot.settings import Settings
from core.compass import AXIS_LIMIT, MAX_MAGNITUDE, Score
from core.errors import ModelError, NotInstalledError
from core.explaining.explainer import Explainer
from core.lens.capable_agents import CapableAgents
from core.lens.reader import Agents, Lens
from core.lens.small_agents import SmallAgents
from core.models import Edited, Editor, Model, Pick, Post, Prompt
from core.scoring.blind_calculator import calculator_for
from core.scoring.calculator import ANCHOR
from core.scoring.second_opinion import SecondOpinion
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator
from core.usage import Meter
from storage.db.database import Database
from storage.intake.score_cache import StoredScores

log = logging.getLogger(__name__)

T = TypeVar("T")


class GatedModel:
    def __init__(
        self, model: Model, gate: PriorityGate, budget: Budget, *, name: str, costs_money: bool
    ) -> None:
        self.ungated = model
        self._gate = gate
        self._budget = budget
        self.name = name
        self.prompt_version = model.prompt_version
        self.deterministic = model.deterministic
        self.costs_money = costs_money
        # Only a long-running process has one.
        self.breaker: Breaker | None = None

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        return await self.call(partial(self.ungated.score, posts), meter)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        return await self.call(partial(self.ungated.write, prompts), meter)

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        return await self.call(partial(self.ungated.choose, prompts, options), meter)

    async def probe(self, *, by_writing: bool = False) -> None:
        with self._gate.work(Priority.INTERACTIVE):
            if by_writing:
                await self.write([Prompt("Repeat the sentence.", (), ANCHOR)], Meter())
            else:
                await self.score([Post(ANCHOR)], Meter())

    async def call(
        self, ask: Callable[[Meter], Awaitable[T]], meter: Meter, breaker: Breaker | None = None
    ) -> T:
        """`breaker` is that of another model, which shares this one's gate and account."""
        community, breaker = current_community(), breaker or self.breaker
        spending = self._budget.spending(meter, community, self.name, costs_money=self.costs_money)
        async with self._gate.call(breaker), spending as charged:
            try:
                return await ask(charged)
            except ModelError as error:
                # While the slot is still ours, so that the probe gets it.
                if breaker:
                    breaker.suspect(error)
                raise

    async def close(self) -> None:
        await self.ungated.close()


@dataclass(frozen=True)
class GatedEditor:
    """It shares the embedded model's gate, as it shares its cores, but not its outages."""

    editor: Editor
    model: GatedModel
    breaker: Breaker | None

    async def prepare(self) -> None:
        await self.editor.prepare()

    async def edit(
        self, post: str, meter: Meter, *, is_light: bool, by_chance: bool
    ) -> list[Edited]:
        ask = partial(self.editor.edit, post, is_light=is_light, by_chance=by_chance)
        return await self.model.call(ask, meter, self.breaker)


class ModelState(StrEnum):
    MAIN = "main"
    FALLBACK = "fallback"
    PAUSED = "paused"


@dataclass(frozen=True)
class Deployment:
    """One model, with its own gate and its own scale. A piece of work never changes model."""

    gate: PriorityGate
    model: GatedModel
    calculator: TrainedCalculator
    explainer: Explainer
    prepare: Callable[[], Awaitable[None]]
    editor: GatedEditor | None

    @property
    def breakers(self) -> list[Breaker]:
        return [part.breaker for part in (self.model, self.editor) if part and part.breaker]

    @property
    def outage(self) -> str:
        """Of the model, its editor or both. Empty while they are well."""
        return " ".join(each.outage for each in self.breakers if each.outage)

    @property
    def is_out(self) -> bool:
        """While either the model or its editor answers, that one's work goes on."""
        return bool(self.outage) and all(each.outage for each in self.breakers)

    def lens(self, recorded: Model | None = None) -> Lens:
        """The embedded model, which alone is free, is too small to retell an article."""
        model = recorded or self.model
        agents: Agents = (
            CapableAgents(model)
            if self.model.costs_money
            else SmallAgents(model, SentenceEncoder(), self.calculator)
        )
        return Lens(agents, self.calculator, model.name)


class Models:
    """With no `pause_seconds`, as in a one-shot command, there is no pause and no fallback."""

    def __init__(self, settings: Settings, database: Database, *, pause_seconds: float) -> None:
        self.budget = Budget(database, settings)
        self.pause_seconds = pause_seconds
        self._settings = settings
        self._database = database
        self._watchers: list[Callable[[], Coroutine[Any, Any, None]]] = []
        self._background = Background()
        self._has_model = asyncio.Event()
        self._has_model.set()
        self._is_stopping = False
        self._reader = EncoderReader()
        in_use = (
            configured_models(settings)
            if pause_seconds
            else [ModelChoice(settings.model, settings.api_base)]
        )
        self._deployments = [self._deploy(choice) for choice in in_use]
        self.main = self._deployments[0]

    @property
    def current(self) -> Deployment:
        """The first of the soundest. If all are out, a member's request tries the main one."""
        return min(self._deployments, key=lambda each: (each.is_out, bool(each.outage)))

    @property
    def state(self) -> ModelState:
        if self.current.is_out:
            return ModelState.PAUSED
        return ModelState.MAIN if self.current is self.main else ModelState.FALLBACK

    @property
    def trouble(self) -> str | None:
        if not self.main.outage:
            return None
        if not self.current.outage:
            return f"{self.main.outage} {self.current.model.name} is doing its work meanwhile."
        outages = " ".join(each.outage for each in self._deployments)
        return f"{outages} Posts are kept, and scoring and rewriting resume by themselves."

    @property
    def may_fail_again(self) -> bool:
        """Whether an interrupted job would neither wait for a model nor find a sound fallback."""
        chosen = self.current
        return not chosen.is_out and (chosen is self.main or bool(chosen.outage))

    def verify(self) -> None:
        """Probe the main model and its editor now."""
        for breaker in self.main.breakers:
            breaker.verify()

    async def available(self) -> bool:
        """Wait until some model can take work. False once the process is stopping."""
        await self._has_model.wait()
        return not self._is_stopping

    def watch(self, on_news: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Have this called whenever `trouble` has been checked, changed or not."""
        self._watchers.append(on_news)

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """Run it until `stop_waiting`."""
        task = self._background.start(work)
        if self._is_stopping:
            task.cancel()

    def stop_waiting(self) -> None:
        """End the jobs that only wait for a model, so that a drain need not wait for them."""
        self._is_stopping = True
        self._has_model.set()
        self._background.cancel()

    async def prepare(self) -> None:
        """A fallback too, since an outage is no time to begin a download."""
        for each in self._deployments:
            await each.prepare()

    async def prepare_rewrites(self) -> None:
        """With the editor, most posts need no language model."""
        for each in self._deployments:
            if each.editor:
                await each.editor.prepare()
            if not each.editor or self._settings.calculator is CalculatorMode.MODEL:
                await each.prepare()

    async def close(self) -> None:
        self.stop_waiting()
        await self._background.wait()
        for each in self._deployments:
            for breaker in each.breakers:
                await breaker.close()
            await each.model.close()
        await self.budget.close()

    def _deploy(self, choice: ModelChoice) -> Deployment:
        settings = self._settings
        # Where work waits and comes back, retrying a hang would only put off the fallback.
        built = build(choice, settings, retry_timeouts=not self.pause_seconds)
        if remark := price_remark(choice, settings):
            log.warning("%s", remark)
        # Calibrations and cached scores are kept under the name.
        is_namesake = choice.is_fallback and choice.name == settings.model
        name = f"{built.model.name} (fallback)" if is_namesake else built.model.name
        gate = PriorityGate(built.width)
        model = GatedModel(
            built.model, gate, self.budget, name=name, costs_money=not choice.is_local
        )

        def breaker(name: str, probe: Callable[[], Awaitable[object]]) -> Breaker | None:
            if not (pause := self.pause_seconds):
                return None
            return Breaker(name, gate, probe, self._spread_news, first_pause_seconds=pause)

        async def probe() -> None:
            with suppress(NotInstalledError):
                await model.probe()

        model.breaker, editor = breaker(built.model.name, probe), None
        if built.editor:
            editor = GatedEditor(built.editor, model, breaker("The editor", built.editor.prepare))
        store = StoredScores(self._database)
        by_model = calculator_for(settings.identity, model, store, passes=settings.passes)
        scale = int(AXIS_LIMIT if choice.is_local else MAX_MAGNITUDE)
        # The embedded model judges worse than the encoder.
        opinion = None if choice.is_local else SecondOpinion(model, store)
        calculator = TrainedCalculator(settings.calculator, self._reader, by_model, scale, opinion)
        explainer = Explainer(calculator, model, is_capable=not choice.is_local)
        return Deployment(gate, model, calculator, explainer, built.prepare, editor)

    def _spread_news(self) -> None:
        if self._is_stopping:
            return
        if self.state is ModelState.PAUSED:
            self._has_model.clear()
        else:
            self._has_model.set()
        for on_news in self._watchers:
            self.in_background(on_news())
