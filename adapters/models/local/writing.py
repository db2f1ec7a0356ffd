"""Writes and chooses on the embedded engine, several answers to one prompt at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, takewhile

import numpy as np

from adapters.models.encoder import SentenceEncoder
from adapters.models.local.chat import Chat
from adapters.models.local.engine import CONTEXT_TOKENS, MAX_SEQUENCES, TOO_LONG, Engine, Logits
from adapters.models.local.prefixes import Prefixes
from adapters.models.local.word_bias import WordBias
from adapters.models.steering import Steerer
from core.errors import BadReplyError
from core.models import Pick, Prompt, Steering

_TOP_K = 40
# Tokens less than this share as likely as the best are never drawn: that is where a small
# model's inventions start.
_MIN_P = 0.3


@dataclass
class _Draft:
    prompt: Prompt
    bias: WordBias
    pieces: list[bytes] = field(default_factory=list)
    surprisal: float = 0.0
    # None until the model ends its line.
    answer: str | None = None

    @property
    def length(self) -> int:
        return len(self.pieces)

    @property
    def goes_on(self) -> bool:
        # A small model that runs on is rambling, and every token costs time.
        limit = min(self.prompt.max_tokens, 64 + len(self.prompt.request) // 2)
        return self.answer is None and self.length < limit


class Writing:
    def __init__(self, engine: Engine, prefixes: Prefixes, seed: int | None) -> None:
        self._engine = engine
        self._prefixes = prefixes
        self._chat = Chat(engine)
        self._random = np.random.default_rng(seed)
        self.tokens_written = 0

    def write(self, prompts: Sequence[Prompt]) -> list[str]:
        """One paragraph for each prompt; "" for an answer that was cut off."""
        answers: list[str] = []
        for _, group in groupby(prompts, lambda prompt: (prompt.instructions, prompt.examples)):
            alike = list(group)
            for first in range(0, len(alike), MAX_SEQUENCES):
                answers += self._write_together(alike[first : first + MAX_SEQUENCES])
        return answers

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Pick:
        logits = self._read([prompt])[0]
        openers = [self._engine.tokenize(option)[0] for option in options]
        if len(set(openers)) < len(openers):
            raise ValueError(f"The options {options} must each start with a different token.")
        odds = np.exp(logits[openers] - logits[openers].max())
        return Pick(options[int(odds.argmax())], float(1 / odds.sum()))

    def _read(self, prompts: Sequence[Prompt]) -> dict[int, Logits]:
        """Read the prompts, and whatever they have in common only once."""
        framed = [self._chat.frame(prompt) for prompt in prompts]
        requests = [each.request for each in framed]
        # Found out now, rather than after minutes of reading.
        if len(framed[0].prefix) + max(map(len, requests)) >= CONTEXT_TOKENS:
            raise BadReplyError(TOO_LONG)
        self._prefixes.start_with(framed[0].prefix)
        if len(requests) == 1:
            return self._engine.read({0: requests[0]})
        columns = zip(*(request[:-1] for request in requests), strict=False)
        shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        self._engine.read({0: shared})
        self._engine.fork(range(1, len(requests)))
        return self._engine.read({n: request[len(shared) :] for n, request in enumerate(requests)})

    def _write_together(self, prompts: Sequence[Prompt]) -> list[str]:
        drafts = [_Draft(prompt, WordBias(prompt, self._engine.tokenize)) for prompt in prompts]
        logits = self._read(prompts)
        while logits:
            steps = {n: [self._extend(drafts[n], row)] for n, row in logits.items()}
            logits = self._engine.read({n: step for n, step in steps.items() if drafts[n].goes_on})
        for draft in drafts:
            if draft.answer and draft.prompt.on_perplexity:
                draft.prompt.on_perplexity(math.exp(draft.surprisal / draft.length))
        return [draft.answer or "" for draft in drafts]

    def _extend(self, draft: _Draft, logits: Logits) -> int:
        token = self._sample(draft, draft.bias.applied(logits, is_first=draft.length == 0))
        if draft.prompt.on_perplexity:
            draft.surprisal += float(np.log(np.exp(logits - logits[token], dtype=float).sum()))
        draft.pieces.append(self._engine.piece(token))
        self.tokens_written += 1
        line, ended, _ = b"".join(draft.pieces).lstrip().partition(b"\n")
        if ended or self._engine.ends_turn(token):
            draft.answer = _unquoted(line.decode(errors="ignore").strip())
        return token

    def _sample(self, draft: _Draft, logits: Logits) -> int:
        temperature, steering = draft.prompt.temperature, draft.prompt.steering
        if temperature == 0:
            return int(logits.argmax())
        top = np.argpartition(logits, -_TOP_K)[-_TOP_K:]
        weights = np.exp((logits[top].astype(np.float64) - logits[top].max()) / temperature)
        weights[weights < _MIN_P] = 0
        likelihoods = weights / weights.sum()
        if steering is not Steering.OFF:
            live = likelihoods > 0
            candidates = [self._engine.piece(int(token)) for token in top[live]]
            likelihoods[live] = self._steerer.steer(
                steering, draft.pieces, candidates, likelihoods[live]
            )
        return int(self._random.choice(top, p=likelihoods))

    @cached_property
    def _steerer(self) -> Steerer:
        return Steerer(SentenceEncoder().embed)


def _unquoted(text: str) -> str:
    """Requests quote their text, and the model sometimes follows suit."""
    wrapped = text.startswith('"') and text.endswith('"') and text.count('"') == 2
    return text[1:-1].strip() if wrapped else text
