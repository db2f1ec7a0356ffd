"""The calculator in use: the trained encoder, and the language model where the mode allows it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Position, Score, worst_of
from core.models import Glance, Post, Reader
from core.scoring.calculator import ANCHOR, Calculator, passages_to_score
from core.scoring.prompt_injection import asks_for_a_flag, without_orders
from core.text.cleaning import clean
from core.text.passages import PASSAGE_CHARS
from core.usage import Meter


class CalculatorMode(StrEnum):
    AUTO = "auto"
    ENCODER = "encoder"
    MODEL = "model"


class TrainedCalculator:
    """Also a `Screen`. `glance` and `passes` block for milliseconds, and never ask the model."""

    def __init__(self, mode: CalculatorMode, reader: Reader, by_model: Calculator) -> None:
        self._mode = mode
        self._reader = reader
        self._by_model = by_model

    @property
    def model(self) -> str:
        return self._named("encoder", self._by_model.model)

    @property
    def prompt_version(self) -> str:
        return self._named(self._reader.version, self._by_model.prompt_version)

    @property
    def version(self) -> str:
        """Names everything that a score depends on besides the text."""
        return f"{self.model}@{self.prompt_version}"

    async def score(
        self,
        text: str,
        meter: Meter,
        *,
        reply_to: str | None = None,
        near: Sequence[float] | None = None,
    ) -> Score:
        """Score raw text. `near` lists the magnitudes at which the caller's decision changes."""
        glance = await asyncio.to_thread(self.glance, text, reply_to)
        if not self.needs_model(glance):
            return glance.score
        score = await self._by_model.score(text, meter, reply_to=reply_to, near=near)
        # A language model's "abusive" is discounted when the post asks for it. The encoder takes
        # no orders, so its word stands then; and a threat that it sees always does.
        if glance.score.threat or asks_for_a_flag(clean(text)):
            return replace(worst_of([score, glance.score]), position=score.position)
        return score

    def glance(self, text: str, reply_to: str | None = None) -> Glance:
        """The encoder's reading of raw text, by its worst passage."""
        context = " ".join(without_orders(clean(reply_to or "")))[-PASSAGE_CHARS:] or None
        plain, ordering = passages_to_score(text)
        glances = [self._reader.read(Post(passage, context)) for passage in plain + ordering]
        worst = worst_of([each.score for each in glances])
        return Glance(
            replace(worst, position=worst.position.relative_to(self._offset)),
            may_be_political=any(each.may_be_political for each in glances),
            needs_context=any(each.needs_context for each in glances),
            is_beyond_reach=any(each.is_beyond_reach for each in glances),
            is_surely_political=any(each.is_surely_political for each in glances),
        )

    def sting(self, word: str) -> float:
        return self._reader.sting(word)

    def needs_model(self, glance: Glance) -> bool:
        if self._mode is CalculatorMode.AUTO:
            return glance.is_beyond_reach and not glance.score.is_flagged(DEFAULT_THRESHOLD)
        return self._mode is CalculatorMode.MODEL

    def passes(self, texts: Sequence[str]) -> list[bool]:
        return [
            glance.may_be_political or glance.score.abusive or glance.is_beyond_reach
            for glance in map(self.glance, texts)
        ]

    @cached_property
    def _offset(self) -> Position:
        return self._reader.read(Post(ANCHOR)).score.position

    def _named(self, of_encoder: str, of_model: str) -> str:
        return {
            CalculatorMode.AUTO: f"{of_encoder}+{of_model}",
            CalculatorMode.ENCODER: of_encoder,
            CalculatorMode.MODEL: of_model,
        }[self._mode]
