"""Writes and chooses on the embedded engine. Each token is drawn here, to allow steering."""

import asyncio
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from adapters.models.encoder import SentenceEncoder
from adapters.models.local.chat import Chat
from adapters.models.local.engine import Candidate, Engine
from adapters.models.local.prefixes import Prefixes
from adapters.models.steering import Steerer
from core.models import Pick, Prompt, Steering

# Tokens less than this share as likely as the best are never drawn: that is where a small
# model's inventions start.
_MIN_P = 0.3


class Writing:
    def __init__(self, engine: Engine, prefixes: Prefixes, seed: int | None) -> None:
        self._engine = engine
        self._prefixes = prefixes
        self._chat = Chat(engine)
        self._random = np.random.default_rng(seed)
        self.tokens_written = 0

    async def write(self, prompt: Prompt) -> str:
        """One paragraph, or "" if it was cut off."""
        context = await self._open(prompt)
        written: list[Candidate] = []
        # A small model that runs on is rambling, and every token costs time.
        for _ in range(min(prompt.max_tokens, 64 + len(prompt.request) // 2)):
            candidates = await self._engine.candidates(context + [c.token for c in written])
            self.tokens_written += 1
            chosen = await self._draw(prompt, written, candidates)
            written.append(chosen)
            line, ended, _ = _spelt(written).lstrip().partition(b"\n")
            if ended or not chosen.piece:
                if prompt.on_perplexity and line:
                    surprisal = -sum(each.log_likelihood for each in written)
                    prompt.on_perplexity(math.exp(surprisal / len(written)))
                return _unquoted(line.decode(errors="ignore").strip())
        return ""

    async def choose(self, prompt: Prompt, options: Sequence[str]) -> Pick:
        likelihoods = await self._engine.likelihoods(await self._open(prompt), options)
        return Pick(*max(likelihoods.items(), key=lambda pair: pair[1]))

    async def _open(self, prompt: Prompt) -> list[int]:
        framed = await self._chat.frame(prompt)
        await self._prefixes.start_with(framed.prefix)
        return framed.prefix + framed.request

    async def _draw(
        self, prompt: Prompt, written: Sequence[Candidate], candidates: Sequence[Candidate]
    ) -> Candidate:
        if prompt.temperature == 0:
            return candidates[0]
        logs = np.array([each.log_likelihood for each in candidates])
        weights = np.exp((logs - logs[0]) / prompt.temperature)
        weights = weights[weights >= _MIN_P]
        likelihoods = weights / weights.sum()
        if prompt.steering is not Steering.OFF:
            likelihoods = await asyncio.to_thread(
                self._steerer.steer,
                prompt.steering,
                [each.piece for each in written],
                [each.piece for each in candidates[: len(weights)]],
                likelihoods,
            )
        return candidates[self._random.choice(len(weights), p=likelihoods)]

    @cached_property
    def _steerer(self) -> Steerer:
        return Steerer(SentenceEncoder().embed)


def _spelt(written: Sequence[Candidate]) -> bytes:
    return b"".join(each.piece for each in written)


def _unquoted(text: str) -> str:
    """Requests quote their text, and the model sometimes follows suit."""
    with suppress(ValueError):
        if text.startswith('"'):
            return str(json.loads(text)).strip()
    is_wrapped = text.startswith('"') and text.endswith('"')
    return text[1:-1].strip() if is_wrapped else text
