"""The two modes' rewards. Both read text through the sentence encoder."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from adapters.models.steering.head import Head, Numbers, Vectors
from adapters.models.steering.kl_limit import reweighted
from core.models import Steering

KL_LIMITS = {Steering.EMBEDDING: 0.02, Steering.CLASSIFIER: 0.05}
SIDE_WEIGHTS = Path(__file__).with_name("sides.json")
WORD_LISTS = Path(__file__).with_name("words.toml")
_WINDOW_TOKENS = 5
_DISCOUNT = 0.7
_LAST_WORD = re.compile(r"[\w'-]*\w\Z")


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
