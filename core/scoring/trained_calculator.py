"""The calculator in use: the trained encoder, and the language model where the mode allows it."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import ORIGIN, Score
from core.models import Glance, Post, Reader, Wording
from core.scoring.calculator import Calculator
from core.scoring.prompt_injection import asks_for_a_flag, without_orders
from core.scoring.reasons import EVIDENCE, URGENT, is_flagged, is_marked_as
from core.scoring.second_opinion import SecondOpinion
from core.text.cleaning import clean
from core.text.passages import PASSAGE_CHARS
from core.usage import Meter

ENCODER_SCALE = 10
_HEATED = 5.0
_WORDS_AT_A_JOIN = 24
# A language model's scoring form has these marks. The others are always the encoder's.
_MARKS_OF_A_MODEL = {"abusive", "threat"}


class CalculatorMode(StrEnum):
    AUTO = "auto"
    ENCODER = "encoder"
    MODEL = "model"


class TrainedCalculator:
    """`glance` blocks for milliseconds, and never asks the model."""

    def __init__(
        self,
        mode: CalculatorMode,
        reader: Reader,
        by_model: Calculator,
        model_scale: int,
        second_opinion: SecondOpinion | None = None,
    ) -> None:
        self._mode = mode
        self._reader = reader
        self._by_model = by_model
        self._model_scale = model_scale
        self._second_opinion = second_opinion if mode is CalculatorMode.AUTO else None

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
        overruled = set() if asks_for_a_flag(clean(text)) else _MARKS_OF_A_MODEL
        score = score.marked(score.marks | (glance.score.marks - overruled))
        return replace(score, scale=self._model_scale)

    def glance(self, text: str, reply_to: str | None = None) -> Glance:
        """The encoder's reading of raw text."""
        post = _post(text, reply_to)
        glance = self._reader.read(post)
        score = glance.score.calibrated(ORIGIN)
        # Cleaning joins the lines, and a line is often a sentence with no full stop.
        lines = [it for it in map(clean, text.splitlines()) if it and it != post.text]
        # One that the whole has lost was code.
        dangers = (self._reader.dangers(line) for line in lines if line in post.text)
        if new := set[str]().union(*dangers) - score.marks:
            return replace(glance, score=score.marked(score.marks | new), may_matter=True)
        return replace(glance, score=score)

    def dangers_together(self, earlier: str, text: str) -> frozenset[str]:
        """The dangers that a post adds when it is read after its author's earlier ones."""
        before = clean(earlier)
        join = [*before.split()[-_WORDS_AT_A_JOIN:], *clean(text).split()[:_WORDS_AT_A_JOIN]]
        found = self._reader.dangers(" ".join(join), of_several=True)
        new = found and found - self.glance(earlier).score.marks - self._reader.dangers(before)
        # A threat is abusive, even after other abuse.
        return found if "threat" in new else new

    def causes(self, text: str) -> list[str]:
        """The words that make a heated text so, as it has them once cleaned."""
        cleaned, glance = clean(text), self.glance(text)
        is_heated = is_flagged(glance.score, _HEATED)
        return [cleaned[start:end] for start, end in glance.causes if is_heated]

    def wording(self, passage: str) -> Wording:
        """Of a few sentences of cleaned text. It blocks, and never asks the model."""
        return self._reader.wording(passage)

    def load(self) -> None:
        self._reader.load()

    def wants_opinion(self, text: str, glance: Glance) -> bool:
        """What is urgent or evidence neither waits nor is put in doubt."""
        if not (self._second_opinion and self._second_opinion.is_available):
            return False
        if not glance.is_near_the_line or is_marked_as(glance.score, URGENT | EVIDENCE):
            return False
        # A post that gives its scorer orders stays with the encoder, which takes none.
        return without_orders(cleaned := clean(text)) == [cleaned]

    async def second_opinion(self, text: str, reply_to: str | None, meter: Meter) -> Score:
        assert self._second_opinion
        post = _post(text, reply_to)
        first = (await asyncio.to_thread(self._reader.read, post)).score
        score = await self._second_opinion.on(post, first, self._reader.version, meter)
        return score.calibrated(ORIGIN)

    def needs_model(self, glance: Glance) -> bool:
        """An urgent post never waits for one, whichever calculator was chosen."""
        if self._mode is CalculatorMode.AUTO:
            return glance.is_beyond_reach and not is_flagged(glance.score, DEFAULT_THRESHOLD)
        return self._mode is CalculatorMode.MODEL and not is_marked_as(glance.score, URGENT)

    def _named(self, of_encoder: str, of_model: str) -> str:
        return {
            CalculatorMode.AUTO: f"{of_encoder}+{of_model}",
            CalculatorMode.ENCODER: of_encoder,
            CalculatorMode.MODEL: of_model,
        }[self._mode]


def _post(text: str, reply_to: str | None) -> Post:
    return Post(clean(text), clean(reply_to or "")[-PASSAGE_CHARS:] or None)
