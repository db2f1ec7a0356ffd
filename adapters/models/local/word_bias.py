"""A prompt's words to favour and to avoid, as amounts to add to the logits."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from core.models import Prompt

# A stale word is still chosen where nothing else fits.
_STALE = -5.0
# Enough to settle a close choice, not to bring an insult back.
_SOURCE = 1.5


class WordBias:
    def __init__(self, prompt: Prompt, tokenize: Callable[[str], list[int]]) -> None:
        def whole_tokens(words: Iterable[str]) -> set[int]:
            # Words of several tokens are left out, since their first piece starts other words too.
            spelt = (tokenize(f" {word}") for word in words)
            return {tokens[0] for tokens in spelt if len(tokens) == 1}

        openers = {tokens[0] for tokens in map(tokenize, prompt.stale_openers) if tokens}
        words = [
            (whole_tokens(prompt.stale_words), _STALE),
            (whole_tokens(prompt.source_words), _SOURCE),
        ]
        self._first, self._later = _summed([(openers, _STALE), *words]), _summed(words)

    def applied(self, logits: NDArray[np.float32], *, is_first: bool) -> NDArray[np.float32]:
        amounts = self._first if is_first else self._later
        biased = logits.copy()
        biased[list(amounts)] += list(amounts.values())
        return biased


def _summed(parts: Iterable[tuple[set[int], float]]) -> dict[int, float]:
    amounts: dict[int, float] = defaultdict(float)
    for tokens, amount in parts:
        for token in tokens:
            amounts[token] += amount
    return amounts
