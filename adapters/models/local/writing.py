"""Writes and chooses on the embedded engine, several answers to one prompt at a time."""

from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile

import numpy as np

from adapters.models.local.chat import Chat
from adapters.models.local.engine import CONTEXT_TOKENS, MAX_SEQUENCES, TOO_LONG, Engine, Logits
from adapters.models.local.prefixes import Prefixes
from core.errors import BadReplyError
from core.models import Pick, Prompt

_TOP_K = 40
# Tokens less than this share as likely as the best are never drawn: that is where a small
# model's inventions start.
_MIN_P = 0.3
# Taken off a stale word's logit: it is still chosen where nothing else fits.
_STALE_PENALTY = 5.0
# Added to a source word's logit: enough to settle a close choice, not to bring an insult back.
_SOURCE_BONUS = 1.5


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
        drafts = [b""] * len(prompts)
        answers = [""] * len(prompts)
        # A small model that runs on is rambling, and every token costs time.
        limits = [min(prompt.max_tokens, 64 + len(prompt.request) // 2) for prompt in prompts]
        stale = [self._whole_tokens(f" {word}" for word in each.stale_words) for each in prompts]
        source = [self._whole_tokens(f" {word}" for word in each.source_words) for each in prompts]
        logits = self._read(prompts)
        for sequence, row in logits.items():
            openers = filter(None, map(self._engine.tokenize, prompts[sequence].stale_openers))
            row[[tokens[0] for tokens in openers]] -= _STALE_PENALTY
        for length in range(1, max(limits) + 1):
            continuing = {}
            for sequence, row in logits.items():
                row[stale[sequence]] -= _STALE_PENALTY
                row[source[sequence]] += _SOURCE_BONUS
                token = self._sample(row, prompts[sequence].temperature)
                drafts[sequence] += self._engine.piece(token)
                self.tokens_written += 1
                line, ended, _ = drafts[sequence].lstrip().partition(b"\n")
                if ended or self._engine.ends_turn(token):
                    answers[sequence] = _unquoted(line.decode(errors="ignore").strip())
                elif length < limits[sequence]:
                    continuing[sequence] = [token]
            if not continuing:
                break
            logits = self._engine.read(continuing)
        return answers

    def _whole_tokens(self, words: Iterable[str]) -> list[int]:
        """Words of several tokens are left out, since their first piece starts other words too."""
        return [tokens[0] for tokens in map(self._engine.tokenize, words) if len(tokens) == 1]

    def _sample(self, logits: Logits, temperature: float) -> int:
        if temperature == 0:
            return int(logits.argmax())
        top = np.argpartition(logits, -_TOP_K)[-_TOP_K:]
        weights = np.exp((logits[top].astype(np.float64) - logits[top].max()) / temperature)
        weights[weights < _MIN_P] = 0
        return int(self._random.choice(top, p=weights / weights.sum()))


def _unquoted(text: str) -> str:
    """Requests quote their text, and the model sometimes follows suit."""
    wrapped = text.startswith('"') and text.endswith('"') and text.count('"') == 2
    return text[1:-1].strip() if wrapped else text
