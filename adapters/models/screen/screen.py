"""Decides by an operator's own screen file which posts are scored."""

from collections.abc import Sequence
from pathlib import Path

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen.excerpts import excerpts_of
from adapters.models.screen.foreign import is_foreign
from adapters.models.screen.hashtags import HashtagSplitter
from adapters.models.screen.weights import read_weights


class EncoderScreen:
    """Takes cleaned text. Its calls block, and may come from any thread."""

    def __init__(self, encoder: SentenceEncoder, weights_file: Path) -> None:
        self._encoder = encoder
        self._weights = read_weights(weights_file)
        self._hashtags = HashtagSplitter(self._weights.hashtag_vocabulary)

    def passes(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text could be political."""
        return [likelihood >= self._weights.cutoff for likelihood in self.likelihoods(texts)]

    def likelihoods(self, texts: Sequence[str]) -> list[float]:
        """From 0 to 1, for each text's most political part. Text that cannot be judged gets 1."""
        return [self._likelihood(self._hashtags.spell_out(text)) for text in texts]

    def _likelihood(self, text: str) -> float:
        if is_foreign(text):
            return 1.0
        vectors = self._encoder.embed(excerpts_of(text))
        return float(self._weights.head.likelihoods(vectors).max(initial=0.0))
