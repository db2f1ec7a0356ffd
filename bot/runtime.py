"""From settings to a working model, calculator and neutralizer. Every command starts here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from bot.database import open_database
from bot.llm.gate import PriorityGate
from bot.llm.models import Deployment, GatedModel, Models
from bot.settings import Settings
from core.chat.policy import Policy, Sensitivity
from core.chat.recent_posts import RecentPosts
from core.rewriting.editing import Editing
from core.rewriting.loop import Limits, Neutralizer
from core.rewriting.panel import Panel
from core.rewriting.strategies import STRATEGIES, Full, Strategy
from core.scoring.assess import Assessor
from core.scoring.reasons import in_order
from core.scoring.sensitivity import with_sensitivity
from core.scoring.trained_calculator import TrainedCalculator
from storage.db.database import Database


@dataclass(frozen=True)
class Runtime:
    """`gate`, `model`, `calculator` and `neutralizer` are always the main model's."""

    settings: Settings
    database: Database
    models: Models
    recent: RecentPosts = field(default_factory=RecentPosts)

    @property
    def gate(self) -> PriorityGate:
        return self.models.main.gate

    @property
    def model(self) -> GatedModel:
        return self.models.main.model

    @property
    def calculator(self) -> TrainedCalculator:
        return self.models.main.calculator

    @property
    def policy(self) -> Policy:
        """For a text that belongs to no community."""
        return self.for_operator(Policy())

    def for_operator(self, policy: Policy) -> Policy:
        """With the operator's threshold, and without the reasons that they have turned off."""
        quieter = with_sensitivity(policy, in_order(self.settings.reasons_off), Sensitivity.OFF)
        return replace(quieter, threshold=self.settings.threshold)

    @property
    def neutralizer(self) -> Neutralizer:
        return self.neutralizer_for(self.policy)

    async def prepare(self) -> None:
        """Download and load the embedded model, with a progress bar of its own."""
        await self.models.prepare()

    def strategy(self, name: str = "full") -> Strategy:
        return Full(quadrants=self.settings.agents) if name == "full" else STRATEGIES[name]

    def neutralizer_for(
        self, policy: Policy, chosen: Deployment | None = None, *, aims_at_tau: bool = False
    ) -> Neutralizer:
        """One that aims under a community's own threshold and phrases."""
        settings, chosen = self.settings, chosen or self.models.main
        # The paper's experiments compare strategies, which only the whole panel has.
        editor = None if aims_at_tau else chosen.editor
        return Neutralizer(
            Assessor(policy, chosen.calculator),
            Panel(chosen.model, settings.steering, is_small=editor is not None),
            Limits(settings.tau, settings.max_rewrites, policy.threshold, aims_at_tau),
            chosen.calculator.causes,
            Editing(editor) if editor else None,
        )

    async def load_encoder(self) -> None:
        """So that a bad install shows at the start."""
        await asyncio.to_thread(self.calculator.load)


@asynccontextmanager
async def open_runtime(settings: Settings, *, pause_seconds: float = 0) -> AsyncIterator[Runtime]:
    """`pause_seconds` is the first pause after a provider's fault, in a long-running process."""
    async with open_database(settings) as database:
        models = Models(settings, database, pause_seconds=pause_seconds)
        try:
            yield Runtime(settings, database, models)
        finally:
            await models.close()
