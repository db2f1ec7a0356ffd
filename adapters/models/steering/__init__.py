"""Reinforced calibration: reweights a writer's next tokens towards the political centre.

The rewards of both modes read text through the sentence encoder.
"""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.models import Steering

KL_LIMITS = {Steering.EMBEDDING: 0.02, Steering.CLASSIFIER: 0.05}
SIDE_WEIGHTS = Path(__file__).with_name("sides.json")
WORD_LISTS = Path(__file__).with_name("words.toml")
_WINDOW_TOKENS = 5
_DISCOUNT = 0.7
_LAST_WORD = re.compile(r"[\w'-]*\w\Z")
# Without a ceiling on λ, the noise between two harmless words would use up the whole limit.
MOST_STRENGTH = 30.0
_HALVINGS = 20

Vectors = NDArray[np.float32]
Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Head:
    """The learned function from an embedding to the likelihood that its text is right-wing.

    It has one hidden layer of rectified units, then a logistic output.
    """

    hidden_weights: Numbers
    hidden_biases: Numbers
    output_weights: Numbers
    output_bias: Numbers

    @classmethod
    def read(cls, file: Path) -> Self:
        stored = json.loads(file.read_bytes())
        return cls(*(np.array(stored[each.name]) for each in fields(cls)))

    def likelihoods(self, vectors: Vectors) -> Numbers:
        hidden = np.maximum(vectors @ self.hidden_weights.T + self.hidden_biases, 0)
        logits = hidden @ self.output_weights + self.output_bias
        # This form cannot overflow.
        return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float64)


class Steerer:
    def __init__(self, embed: Callable[[Sequence[str]], Vectors]) -> None:
        self._embed = embed
        # Enough for each window of a batch, so that a step embeds only its new candidates.
        self._vector = lru_cache(128)(lambda text: embed([text])[0])

    def steer(
        self,
        mode: Steering,
        written: Sequence[bytes],
        candidates: Sequence[bytes],
        likelihoods: Numbers,
    ) -> Numbers:
        """New likelihoods for the candidates for the next token."""
        if len(candidates) == 1:
            return likelihoods
        reward = self._word_reward if mode is Steering.EMBEDDING else self.side_reward
        rewards = np.array([reward(written, candidate) for candidate in candidates])
        rated = ~np.isnan(rewards)
        if not rated.any():
            return likelihoods
        rewards[~rated] = np.average(rewards[rated], weights=likelihoods[rated])
        return reweighted(likelihoods, rewards, KL_LIMITS[mode])

    def _word_reward(self, written: Sequence[bytes], candidate: bytes) -> float:
        """Mode 1: far from both lists, and equally far. NaN for a token that is no word."""
        word = _LAST_WORD.search(_text([*written, candidate])) if candidate else None
        if word is None:
            return np.nan
        vector = self._vector(word[0])
        left, right = (1 - float((words @ vector).mean()) for words in self._word_lists)
        return left + right - abs(left - right)

    def side_reward(self, written: Sequence[bytes], candidate: bytes) -> float:
        """Mode 2: the classifier near 0.5, over the last few tokens, the newest counting most."""
        pieces = [*written, candidate]
        ends = range(len(pieces), max(0, len(pieces) - _WINDOW_TOKENS), -1)
        vectors = np.array([self._vector(_text(pieces[:end])) for end in ends])
        discounts = _DISCOUNT ** np.arange(len(ends))
        return -abs(float(np.average(self._sides.likelihoods(vectors), weights=discounts)) - 0.5)

    @cached_property
    def _word_lists(self) -> list[Vectors]:
        lists = tomllib.loads(WORD_LISTS.read_text(encoding="utf-8"))
        return [self._embed(lists[side].split()) for side in ("left", "right")]

    @cached_property
    def _sides(self) -> Head:
        return Head.read(SIDE_WEIGHTS)


def _text(pieces: Sequence[bytes]) -> str:
    return b"".join(pieces).decode(errors="ignore")


def reweighted(likelihoods: Numbers, rewards: Numbers, limit: float) -> Numbers:
    """q ∝ p·exp(λ·reward), with the largest λ that keeps KL(q ‖ p) within the limit."""
    strongest, divergence = _tilted(likelihoods, rewards, MOST_STRENGTH)
    if divergence <= limit:
        return strongest
    # The divergence only grows with λ.
    best, within, beyond = likelihoods, 0.0, MOST_STRENGTH
    for _ in range(_HALVINGS):
        strength = (within + beyond) / 2
        tried, divergence = _tilted(likelihoods, rewards, strength)
        if divergence <= limit:
            best, within = tried, strength
        else:
            beyond = strength
    return best


def _tilted(likelihoods: Numbers, rewards: Numbers, strength: float) -> tuple[Numbers, float]:
    gains = strength * (rewards - rewards.max())
    weights = likelihoods * np.exp(gains)
    tilted = weights / weights.sum()
    return tilted, float(tilted @ gains - np.log(weights.sum()))
