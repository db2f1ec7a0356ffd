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
from core.scoring.reasons import URGENT, is_flagged, is_marked_as
from core.text.cleaning import clean
from core.text.passages import PASSAGE_CHARS
from core.usage import Meter

ENCODER_SCALE = 10


class CalculatorMode(StrEnum):
    AUTO = "auto"
    ENCODER = "encoder"
    MODEL = "model"


class TrainedCalculator:
    """`glance` blocks for milliseconds, and never asks the model."""

    def __init__(
        self, mode: CalculatorMode, reader: Reader, by_model: Calculator, model_scale: int
    ) -> None:
        self._mode = mode
        self._reader = reader
        self._by_model = by_model
        self._model_scale = model_scale

    @property
    def scale(self) -> int:
        """The highest magnitude that it gives, but for the rare post that `auto` hands on."""
        return self._model_scale if self._mode is CalculatorMode.MODEL else ENCODER_SCALE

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
        # A language model's marks are discounted when the post asks for them. The encoder takes
        # no orders, so its word stands then.
        if asks_for_a_flag(clean(text)):
            score = score.marked(score.marks | glance.score.marks)
        return replace(score, scale=self._model_scale)

    def glance(self, text: str, reply_to: str | None = None) -> Glance:
        """The encoder's reading of raw text, by its worst passage."""
        context = " ".join(without_orders(clean(reply_to or "")))[-PASSAGE_CHARS:] or None
        plain, ordering = passages_to_score(text)
        glances = [self._reader.read(Post(passage, context)) for passage in plain + ordering]
        worst = worst_of([each.score for each in glances])
        return Glance(
            replace(worst.calibrated(self._offset), scale=ENCODER_SCALE),
            may_matter=any(each.may_matter for each in glances),
            needs_context=any(each.needs_context for each in glances),
            is_beyond_reach=any(each.is_beyond_reach for each in glances),
            is_surely_political=any(each.is_surely_political for each in glances),
        )

    def sting(self, word: str) -> float:
        return self._reader.sting(word)

    def needs_model(self, glance: Glance) -> bool:
        """An urgent post never waits for one, whichever calculator was chosen."""
        if self._mode is CalculatorMode.AUTO:
            return glance.is_beyond_reach and not is_flagged(glance.score, DEFAULT_THRESHOLD)
        return self._mode is CalculatorMode.MODEL and not is_marked_as(glance.score, URGENT)

    @cached_property
    def _offset(self) -> Position:
        return self._reader.read(Post(ANCHOR)).score.position

    def _named(self, of_encoder: str, of_model: str) -> str:
        return {
            CalculatorMode.AUTO: f"{of_encoder}+{of_model}",
            CalculatorMode.ENCODER: of_encoder,
            CalculatorMode.MODEL: of_model,
        }[self._mode]
