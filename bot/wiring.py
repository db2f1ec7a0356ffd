"""From settings to a working model, calculator and neutralizer. Every command starts here."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from adapters.models.encoder import SentenceEncoder
from bot.databases import open_database
from bot.gate import GatedModel, PriorityGate
from bot.settings import LOCAL_MODEL, Settings
from core.calculator import Calculator
from core.faithfulness import Faithfulness
from core.loop import Limits, Neutralizer
from core.models import Model, Screen
from core.strategies import STRATEGIES, Full, Strategy
from storage.database import Database
from storage.scores import StoredScores


@dataclass(frozen=True)
class Toolkit:
    settings: Settings
    database: Database
    gate: PriorityGate
    # Already behind the gate.
    model: Model
    encoder: SentenceEncoder
    calculator: Calculator
    neutralizer: Neutralizer
    # Downloads and loads the embedded model, with a progress bar of its own.
    prepare: Callable[[], Awaitable[None]]

    def strategy(self, name: str = "full") -> Strategy:
        return Full(quadrants=self.settings.agents) if name == "full" else STRATEGIES[name]

    def neutralizer_for(self, threshold: float) -> Neutralizer:
        """One that aims under a community's own threshold."""
        limits = _limits(self.settings, threshold)
        return Neutralizer(
            self.calculator, self.model, Faithfulness(self.model, self.encoder), limits
        )

    async def load_screen(self) -> Screen:
        """The screen, tried once, so that a bad file or a failed download shows at the start."""
        from adapters.models.screen import EncoderScreen

        screen = EncoderScreen(self.encoder, self.settings.screen_file)
        await asyncio.to_thread(screen.passes, ["Hello"])
        return screen


@asynccontextmanager
async def open_toolkit(settings: Settings, *, pause_seconds: float = 0) -> AsyncIterator[Toolkit]:
    async with open_database(settings) as database:
        bare_model, width, prepare = _build_model(settings)
        gate = PriorityGate(width, pause_seconds=pause_seconds)
        model = GatedModel(bare_model, gate)
        encoder = SentenceEncoder()
        calculator = Calculator(model, StoredScores(database), passes=settings.passes)
        limits = _limits(settings, settings.threshold)
        neutralizer = Neutralizer(calculator, model, Faithfulness(model, encoder), limits)
        try:
            yield Toolkit(
                settings, database, gate, model, encoder, calculator, neutralizer, prepare
            )
        finally:
            await model.close()


def _limits(settings: Settings, threshold: float) -> Limits:
    return Limits(
        tau=settings.tau,
        max_rewrites=settings.max_rewrites,
        threshold=threshold,
        stop_when_halved=settings.stop_when_halved,
    )


def _build_model(settings: Settings) -> tuple[Model, int, Callable[[], Awaitable[None]]]:
    """The model, how many calls it takes at once, and how to get it ready."""
    if settings.model == LOCAL_MODEL:
        from adapters.models.local import LocalModel

        local = LocalModel(settings.model_file, settings.threads)
        return local, 1, local.prepare

    from adapters.models.hosted import HostedModel

    hosted = HostedModel(
        settings.model,
        api_base=settings.api_base,
        timeout_seconds=settings.timeout_seconds,
        concurrency=settings.concurrency,
    )
    return hosted, settings.concurrency, _already_prepared


async def _already_prepared() -> None:
    return None
