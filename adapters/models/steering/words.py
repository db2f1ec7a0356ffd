"""Mode 1: reweights the likeliest next tokens away from both sides' words."""

import re
import tomllib
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

KL_LIMIT = 0.02
WORD_LISTS = Path(__file__).with_name("words.toml")
_LAST_WORD = re.compile(r"[\w'-]*\w\Z")
# Without a ceiling on λ, the noise between two harmless words would use up the whole limit.
MOST_STRENGTH = 30.0
_STEPS = 2**20

Vectors = NDArray[np.float32]
Numbers = NDArray[np.float64]


class WordSteerer:
    def __init__(self, embed: Callable[[Sequence[str]], Vectors]) -> None:
        self._embed = embed
        self._vector = lru_cache(128)(lambda text: embed([text])[0])

    def steer(self, written: bytes, candidates: Sequence[bytes], likelihoods: Numbers) -> Numbers:
        """New likelihoods for the candidates for the next token."""
        if len(candidates) == 1:
            return likelihoods
        rewards = np.array([self._reward(written, candidate) for candidate in candidates])
        rated = ~np.isnan(rewards)
        if not rated.any():
            return likelihoods
        rewards[~rated] = np.average(rewards[rated], weights=likelihoods[rated])
        return reweighted(likelihoods, rewards, KL_LIMIT)

    def _reward(self, written: bytes, candidate: bytes) -> float:
        """Far from both lists, and equally far. NaN for a token that is no word."""
        text = (written + candidate).decode(errors="ignore")
        word = _LAST_WORD.search(text) if candidate else None
        if word is None:
            return np.nan
        vector = self._vector(word[0])
        left, right = (1 - float((words @ vector).mean()) for words in self._word_lists)
        return left + right - abs(left - right)

    @cached_property
    def _word_lists(self) -> list[Vectors]:
        lists = tomllib.loads(WORD_LISTS.read_text(encoding="utf-8"))
        return [self._embed(lists[side].split()) for side in ("left", "right")]


def reweighted(likelihoods: Numbers, rewards: Numbers, limit: float) -> Numbers:
    """q ∝ p·exp(λ·reward), with the largest λ that keeps KL(q ‖ p) within the limit."""

    def tilted(steps: int) -> tuple[Numbers, float]:
        gains = MOST_STRENGTH * steps / _STEPS * (rewards - rewards.max())
        weights = likelihoods * np.exp(gains)
        shares = weights / weights.sum()
        return shares, float(shares @ gains - np.log(weights.sum()))

    # The divergence only grows with λ.
    best, _ = tilted(bisect(range(1, _STEPS + 1), limit, key=lambda steps: tilted(steps)[1]))
    return best
