"""Writes and chooses on the embedded engine. Each token is drawn here, to allow steering."""

import asyncio
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean

import numpy as np

from adapters.models.encoder import SentenceEncoder
from adapters.models.local.chat import Chat
from adapters.models.local.engine import Candidate, Engine
from adapters.models.local.prefixes import Prefixes
from adapters.models.steering.clauses import is_clause, most_even
from adapters.models.steering.words import WordSteerer
from core.models import Pick, Prompt, Steering

# Tokens less than this share as likely as the best are never drawn: that is where a small
# model's inventions start.
_MIN_P = 0.3
# The likeliest clauses often all lean one way, so steering looks further for another.
_MIN_P_OF_A_REDRAW = 0.12


@dataclass(frozen=True)
class Draft:
    """An answer so far. It ends with its first paragraph."""

    tokens: tuple[Candidate, ...] = ()

    @property
    def spelt(self) -> bytes:
        return b"".join(each.piece for each in self.tokens).lstrip()

    @property
    def text(self) -> str:
        return self.spelt.partition(b"\n")[0].decode(errors="ignore").strip()

    @property
    def is_ended(self) -> bool:
        return b"\n" in self.spelt or not all(each.piece for each in self.tokens)

    @property
    def perplexity(self) -> float:
        return math.exp(-fmean(each.log_likelihood for each in self.tokens))


@dataclass(frozen=True)
class _Task:
    prompt: Prompt
    context: list[int]
    # Draws of one clause often start alike, and pay for that start once.
    candidates_after: dict[Draft, list[Candidate]] = field(default_factory=dict)

    def goes_on(self, draft: Draft) -> bool:
        # A small model that runs on is rambling, and every token costs time.
        most_tokens = min(self.prompt.max_tokens, 64 + len(self.prompt.request) // 2)
        return not draft.is_ended and len(draft.tokens) < most_tokens


class Writing:
    def __init__(self, engine: Engine, prefixes: Prefixes, seed: int | None) -> None:
        self._engine = engine
        self._prefixes = prefixes
        self._chat = Chat(engine)
        self._random = np.random.default_rng(seed)
        self.tokens_written = 0

    async def write(self, prompt: Prompt) -> str:
        """One paragraph, or "" if it was cut off."""
        task, draft = _Task(prompt, await self._open(prompt)), Draft()
        while task.goes_on(draft):
            draw = partial(self._add_clause, task, draft)
            draft = await draw(_MIN_P)
            if prompt.steering is Steering.CLASSIFIER and prompt.temperature > 0:
                draft = await most_even(draft, partial(draw, _MIN_P_OF_A_REDRAW))
        if not (draft.is_ended and draft.text):
            return ""
        if prompt.on_perplexity:
            prompt.on_perplexity(draft.perplexity)
        return _unquoted(draft.text)

    async def choose(self, prompt: Prompt, options: Sequence[str]) -> Pick:
        likelihoods = await self._engine.likelihoods(await self._open(prompt), options)
        return Pick(*max(likelihoods.items(), key=lambda pair: pair[1]))

    async def _open(self, prompt: Prompt) -> list[int]:
        framed = await self._chat.frame(prompt)
        await self._prefixes.start_with(framed.prefix)
        return framed.prefix + framed.request

    async def _add_clause(self, task: _Task, draft: Draft, min_p: float) -> Draft:
        start = len(draft.tokens)
        while task.goes_on(draft) and not is_clause(Draft(draft.tokens[start:]).text):
            if draft not in task.candidates_after:
                tokens = task.context + [each.token for each in draft.tokens]
                task.candidates_after[draft] = await self._engine.candidates(tokens)
                self.tokens_written += 1
            chosen = await self._draw(task.prompt, draft, task.candidates_after[draft], min_p)
            draft = Draft((*draft.tokens, chosen))
        return draft

    async def _draw(
        self, prompt: Prompt, draft: Draft, candidates: Sequence[Candidate], min_p: float
    ) -> Candidate:
        if prompt.temperature == 0:
            return candidates[0]
        logs = np.array([each.log_likelihood for each in candidates])
        weights = np.exp((logs - logs[0]) / prompt.temperature)
        weights = weights[weights >= min_p]
        likelihoods = weights / weights.sum()
        if prompt.steering is Steering.EMBEDDING:
            pieces = [each.piece for each in candidates[: len(weights)]]
            likelihoods = await asyncio.to_thread(
                self._word_steerer.steer, draft.spelt, pieces, likelihoods
            )
        return candidates[self._random.choice(len(weights), p=likelihoods)]

    @cached_property
    def _word_steerer(self) -> WordSteerer:
        return WordSteerer(SentenceEncoder().embed)


def _unquoted(text: str) -> str:
    """Requests quote their text, and the model sometimes follows suit."""
    with suppress(ValueError):
        if text.startswith('"'):
            return str(json.loads(text)).strip()
    is_wrapped = text.startswith('"') and text.endswith('"')
    return text[1:-1].strip() if is_wrapped else text
