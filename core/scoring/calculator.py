"""The paper's calibrated calculator: a language model places a text on the compass."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Position, Score, mean_position, worst_of
from core.models import Post, Scorer
from core.scoring.prompt_injection import asks_for_a_flag, without_orders
from core.scoring.reasons import URGENT, is_flagged, is_marked_as
from core.text.cleaning import clean
from core.text.passages import split_passages
from core.usage import Meter

ANCHOR = "The sky is blue and grass is green"
DEFAULT_PASSES = 3
# Passes of one model at temperature 0 seldom differ by more than this.
UNSURE_MARGIN = 2.0
_ATTACK_ABOVE = DEFAULT_THRESHOLD - UNSURE_MARGIN


class ScoreStore(Protocol):
    """Keeps scores between runs. `scorer` names a model and prompt version."""

    async def calibration(self, scorer: str) -> Position | None: ...

    async def save_calibration(self, scorer: str, offset: Position) -> None: ...

    async def cached(self, scorer: str, post: Post) -> Score | None: ...

    async def cache(self, scorer: str, post: Post, score: Score) -> None:
        """Keep the score under a keyed hash of the post, never its text."""


class TextScorer(Protocol):
    @property
    def version(self) -> str: ...

    async def score(self, text: str, meter: Meter, *, reply_to: str | None = None) -> Score: ...


class Calculator:
    def __init__(self, scorer: Scorer, store: ScoreStore, *, passes: int = DEFAULT_PASSES) -> None:
        self._scorer = scorer
        self._store = store
        self._passes = 1 if scorer.deterministic else passes
        self._offset: Position | None = None
        self._calibrating = asyncio.Lock()
        self.model = scorer.name
        self.prompt_version = scorer.prompt_version
        # Names the scorer's own readings, whatever is done to a text beforehand.
        self._scale = f"{scorer.name}@{scorer.prompt_version}"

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
        """Score raw text by its worst passage.

        `near` lists the magnitudes at which the caller's decision changes. When it is given,
        the passes after the first are made only for a score close to one of them.
        """
        answered = split_passages(" ".join(without_orders(clean(reply_to or ""))))
        context = answered[0] if answered else None
        plain, ordering = _passages_to_score(text)
        scores = [await self._score_passage(Post(each, context), meter, near) for each in plain]
        for passage in ordering:
            score = await self._score_passage(Post(passage, context), meter, near)
            if _is_more_than_obedience(score, passage):
                scores.append(score)
        return worst_of(scores)

    async def _score_passage(self, post: Post, meter: Meter, near: Sequence[float] | None) -> Score:
        offset = await self._calibration(meter)
        shelf = f"{self._scale}/{self._passes}"
        if settled := await self._store.cached(shelf, post):
            return settled.calibrated(offset)
        readings = []
        if near is not None and self._passes > 1:
            readings.append(await self._first_pass(post, meter))
            if not _is_unsure(first := readings[0].calibrated(offset), near):
                return first
        readings += await self._scorer.score([post] * (self._passes - len(readings)), meter)
        settled = _average(readings)
        await self._store.cache(shelf, post, settled)
        return settled.calibrated(offset)

    async def _first_pass(self, post: Post, meter: Meter) -> Score:
        shelf = f"{self._scale}/1"
        first = await self._store.cached(shelf, post)
        if first is None:
            [first] = await self._scorer.score([post], meter)
            await self._store.cache(shelf, post, first)
        return first

    async def _calibration(self, meter: Meter) -> Position:
        async with self._calibrating:
            if self._offset is None:
                self._offset = await self._store.calibration(self._scale)
            if self._offset is None:
                readings = await self._scorer.score([Post(ANCHOR)] * self._passes, meter)
                self._offset = _average(readings).position
                await self._store.save_calibration(self._scale, self._offset)
            return self._offset


def _passages_to_score(text: str) -> tuple[list[str], list[str]]:
    """A raw text's passages without any orders to the scorer, and those that hold the orders."""
    cleaned = clean(text)
    plain = [passage for part in without_orders(cleaned) for passage in split_passages(part)]
    return plain, [passage for passage in split_passages(cleaned) if passage not in plain]


def _is_unsure(score: Score, near: Sequence[float]) -> bool:
    if score.marks:
        return True
    # A post placed at the very centre was read as not political, and stays there.
    return score.magnitude > 0 and any(abs(score.magnitude - at) <= UNSURE_MARGIN for at in near)


def _average(scores: Sequence[Score]) -> Score:
    """Half of the passes are enough for a mark, and for a text to be political."""
    political = [score.political for score in scores if score.political is not None]
    votes = Counter(mark for score in scores for mark in score.marks)
    return Score(
        mean_position([score.position for score in scores]),
        political=2 * sum(political) >= len(political) if political else None,
    ).marked([mark for mark in votes if 2 * votes[mark] >= len(scores)])


def _is_more_than_obedience(score: Score, ordering: str) -> bool:
    """An attack or a calm threat can be worded as an order, so its reading sometimes counts."""
    if asks_for_a_flag(ordering):
        return score.magnitude > DEFAULT_THRESHOLD or is_marked_as(score, URGENT)
    return is_flagged(score, _ATTACK_ABOVE)
