"""Runs the editor on CTranslate2, one piece of work at a time."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from adapters.models.editor.base import END, GRADES, NO_POINT, SPACE, START, Pieces
from adapters.models.local.catalogue import EDITOR
from adapters.models.local.fetch import fetched
from core.errors import InputError
from core.models import Edited
from core.text.comparison import share_kept, words_of
from core.usage import Meter, Usage

_ATTEMPTS = 4
_BY_CHANCE = {"beam_size": 1, "sampling_topk": 5, "sampling_temperature": 0.8}
_BATCH_POSTS = 24
# Set on held-out posts, for a light edit and a firm one. Only the firm has learnt from civil posts.
_SURE_OF_NO_POINT = {True: 0.15, False: 0.25}
# By logistic regression on blind grades of attempts at held-out posts. An unlikely wording, or one
# that keeps little of the post, is less often fit than its grade says.
_WEIGHT_OF_GRADE, _WEIGHT_OF_WORDING, _WEIGHT_OF_KEPT, _LITTLE_KEPT = 0.89, 0.21, 1.73, 0.4
# An edit is seldom longer than its post.
_SPARE_PIECES = 12


@dataclass(frozen=True)
class Loaded:
    """Its calls block for a second or so."""

    translator: Any
    pieces: Pieces

    @classmethod
    def of(cls, folder: Path, threads: int) -> Self:
        from ctranslate2 import Translator

        try:
            return cls(Translator(str(folder), intra_threads=threads), Pieces(folder))
        except RuntimeError:
            raise InputError(
                f"The editor in {folder} is damaged. Delete it, and it is fetched again."
            ) from None

    def attempts(
        self, posts: Sequence[str], count: int, *, is_light: bool, by_chance: bool = False
    ) -> list[list[str]]:
        sources = [self.pieces.of_post(each, is_light=is_light) for each in posts]
        written = self.translator.translate_batch(
            sources,
            target_prefix=[[START]] * len(posts),
            max_batch_size=_BATCH_POSTS,
            num_hypotheses=count,
            max_decoding_length=max(map(len, sources)) + _SPARE_PIECES,
            suppress_sequences=[[START, NO_POINT]],
            return_end_token=True,
            **(_BY_CHANCE if by_chance else {"beam_size": count}),
        )
        whole = (
            [self.pieces.text(it) for it in each.hypotheses if _is_whole(it)] for each in written
        )
        return list(map(_worded_differently, whole))

    def graded(self, post: str, attempts: list[str], *, is_light: bool = True) -> list[Edited]:
        answers = [[*self.pieces.of(each), GRADES["f"]] for each in attempts]
        scored = zip(attempts, self._log_likelihoods(post, answers, is_light), strict=True)
        return [Edited(text, _fitness(own, share_kept(post, text))) for text, own in scored]

    def has_no_point(self, post: str, *, is_light: bool = True) -> bool:
        [[of_no_point]] = self._log_likelihoods(post, [[START, NO_POINT]], is_light)
        return math.exp(of_no_point) > _SURE_OF_NO_POINT[is_light]

    def _log_likelihoods(
        self, post: str, answers: list[list[str]], is_light: bool
    ) -> list[list[float]]:
        """Of each answer's pieces after its start. The library adds an end of its own."""
        source = self.pieces.of_post(post, is_light=is_light)
        scored = self.translator.score_batch([source] * len(answers), answers)
        return [each.log_probs[1:-1] for each in scored]


def _fitness(log_likelihoods: list[float], kept: float) -> float:
    *of_wording, of_grade = log_likelihoods
    # Handing a post back whole earns nothing.
    of_kept = _WEIGHT_OF_KEPT * (kept - _LITTLE_KEPT) * (kept < 1)
    fit = math.exp(_WEIGHT_OF_GRADE * of_grade + _WEIGHT_OF_WORDING * sum(of_wording) + of_kept)
    return fit / (fit + math.pow(1 - math.exp(of_grade), _WEIGHT_OF_GRADE))


def _worded_differently(attempts: list[str]) -> list[str]:
    """Of those that differ only in punctuation or capitals, the first."""
    words = list(map(words_of, attempts))
    return [each for number, each in enumerate(attempts) if words[number] not in words[:number]]


def _is_whole(pieces: list[str]) -> bool:
    """It was not cut off, and is no other spelling of `NO_POINT`."""
    is_none = words_of("".join(pieces[1:-1])[1:]) == words_of(NO_POINT)
    return pieces[-1] == END and pieces[1].startswith(SPACE) and not is_none


class EmbeddedEditor:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._turn = asyncio.Lock()
        self._loaded: Loaded | None = None

    async def prepare(self) -> Loaded:
        async with self._turn:
            if self._loaded is None:
                await fetched(EDITOR)
                self._loaded = await asyncio.to_thread(Loaded.of, EDITOR.file, self._threads)
        return self._loaded

    async def edit(
        self, post: str, meter: Meter, *, is_light: bool, by_chance: bool
    ) -> list[Edited]:
        model = await self.prepare()

        def write() -> list[Edited]:
            if model.has_no_point(post, is_light=is_light):
                return []
            [attempts] = model.attempts([post], _ATTEMPTS, is_light=is_light, by_chance=by_chance)
            return model.graded(post, attempts or [post], is_light=is_light)

        edits = await asyncio.to_thread(write)
        written = sum(len(model.pieces.of(each.text)) for each in edits)
        meter.add(Usage(1, len(model.pieces.of(post)), written))
        return edits
