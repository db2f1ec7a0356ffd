"""Runs the editor on CTranslate2, one piece of work at a time."""

import asyncio
import math
from dataclasses import dataclass
from typing import Any

from adapters.models.editor.base import END, GRADES, NO_POINT, START, Pieces
from adapters.models.local.catalogue import EDITOR
from adapters.models.local.fetch import fetched
from core.errors import InputError
from core.models import Edited
from core.usage import Meter, Usage

_ATTEMPTS = 6
_LIKELIEST = {"beam_size": _ATTEMPTS}
_BY_CHANCE = {"beam_size": 1, "sampling_topk": 8, "sampling_temperature": 0.9}
# Set on held-out posts.
_SURE_OF_NO_POINT = 0.5
# An edit is seldom longer than its post.
_SPARE_PIECES = 12


@dataclass(frozen=True)
class Loaded:
    """Its calls block for a second or so."""

    translator: Any
    pieces: Pieces

    def attempts(self, post: str, *, by_chance: bool) -> list[str]:
        source = self.pieces.of(post)
        [written] = self.translator.translate_batch(
            [source],
            num_hypotheses=_ATTEMPTS,
            max_decoding_length=len(source) + _SPARE_PIECES,
            suppress_sequences=[[START, NO_POINT]],
            return_end_token=True,
            **(_BY_CHANCE if by_chance else _LIKELIEST),
        )
        whole = (self.pieces.text(each) for each in written.hypotheses if each[-1] == END)
        return list(dict.fromkeys(filter(None, whole)))

    def graded(self, post: str, attempts: list[str]) -> list[Edited]:
        answers = [[*self.pieces.of(each), GRADES["f"]] for each in attempts]
        return list(map(Edited, attempts, self._likelihoods_of_last(post, answers)))

    def has_no_point(self, post: str) -> bool:
        return self._likelihoods_of_last(post, [[START, NO_POINT]])[0] > _SURE_OF_NO_POINT

    def _likelihoods_of_last(self, post: str, answers: list[list[str]]) -> list[float]:
        scored = self.translator.score_batch([self.pieces.of(post)] * len(answers), answers)
        # The library adds an end of its own.
        return [math.exp(each.log_probs[-2]) for each in scored]


class EmbeddedEditor:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._turn = asyncio.Lock()
        self._loaded: Loaded | None = None

    async def prepare(self) -> Loaded:
        async with self._turn:
            if self._loaded is None:
                await fetched(EDITOR)
                self._loaded = await asyncio.to_thread(self._load)
        return self._loaded

    async def edit(self, post: str, meter: Meter, *, by_chance: bool) -> list[Edited]:
        model = await self.prepare()

        def write() -> list[Edited]:
            if model.has_no_point(post):
                return []
            return model.graded(post, model.attempts(post, by_chance=by_chance) or [post])

        edits = await asyncio.to_thread(write)
        written = sum(len(model.pieces.of(each.text)) for each in edits)
        meter.add(Usage(1, len(model.pieces.of(post)), written))
        return edits

    def _load(self) -> Loaded:
        from ctranslate2 import Translator

        try:
            translator = Translator(str(EDITOR.file), intra_threads=self._threads)
        except RuntimeError:
            raise InputError(
                f"The editor in {EDITOR.file} is damaged. Delete it, and it is fetched again."
            ) from None
        return Loaded(translator, Pieces(EDITOR.file))
