"""Writes and chooses on the embedded engine. Each token is drawn here, to allow steering."""

import asyncio
import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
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
# A token that starts a word or ends a clause. Numbers, marks and words' ends must be copied.
_OPEN_CHOICE = re.compile(rb" [^\d@\[]|[.,!?]\Z")
_TOKENS_OF_A_COPY = 2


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
                text = line.decode(errors="ignore").strip()
                # An agent may find nothing to object to.
                return "none" if prompt.is_form and text == '""' else _unquoted(text)
        return ""

    async def choose(self, prompt: Prompt, options: Sequence[str]) -> Pick:
        context = await self._open(prompt)
        if prompt.is_form:
            context += await self._engine.tokenize(' "')
        likelihoods = await self._engine.likelihoods(context, options)
        return Pick(*max(likelihoods.items(), key=lambda pair: pair[1]))

    async def _open(self, prompt: Prompt) -> list[int]:
        is_adapted = prompt.is_edit and self._engine.adapter is not None
        framed = await self._chat.frame(replace(prompt, examples=()) if is_adapted else prompt)
        await self._prefixes.start_with(framed.prefix, is_adapted=is_adapted)
        return framed.prefix + framed.request

    async def _draw(
        self, prompt: Prompt, written: Sequence[Candidate], candidates: Sequence[Candidate]
    ) -> Candidate:
        def worth(candidate: Candidate) -> float:
            is_copy = _copies(prompt.source, written, candidate)
            return candidate.log_likelihood - prompt.copy_penalty * is_copy

        candidates = sorted(candidates, key=worth, reverse=True)
        if prompt.temperature == 0:
            return candidates[0]
        logs = np.array([worth(each) for each in candidates])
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


def _copies(source: str, written: Sequence[Candidate], following: Candidate) -> bool:
    if len(written) < _TOKENS_OF_A_COPY or not _OPEN_CHOICE.match(following.piece):
        return False
    run = _spelt([*written[-_TOKENS_OF_A_COPY:], following]).decode(errors="ignore")
    return run.lstrip().casefold() in source.casefold()


def _spelt(written: Sequence[Candidate]) -> bytes:
    return b"".join(each.piece for each in written)


def _unquoted(text: str) -> str:
    """Requests quote their text, and the model sometimes follows suit."""
    with suppress(ValueError):
        if text.startswith('"'):
            return str(json.loads(text)).strip()
    is_wrapped = text.startswith('"') and text.endswith('"')
    return text[1:-1].strip() if is_wrapped else text
