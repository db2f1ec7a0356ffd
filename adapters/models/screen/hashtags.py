"""Turns hashtags into words, so that the encoder reads what they say."""

import math
import re
from collections.abc import Sequence

_HASHTAG = re.compile(r"#(\w*[^\W\d_]\w*)")
_VISIBLE_BREAK = re.compile(
    r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)|(?<=\d)(?=\D)"
)
_LONGEST_WORD = 20
_LONGEST_RUN = 60
# A run that only breaks into scraps is a name or an acronym.
_MIN_MEAN_LETTERS = 3


class HashtagSplitter:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        """Take lower-case words, the commonest first."""
        # Zipf's law gives a word's probability from its rank.
        self._costs = {word: math.log(10 * rank) for rank, word in enumerate(vocabulary, 1)}

    def spell_out(self, text: str) -> str:
        return " ".join(_HASHTAG.sub(self._words_of_tag, text).split())

    def _words_of_tag(self, tag: re.Match[str]) -> str:
        return " " + " ".join(map(self._words_of_run, _VISIBLE_BREAK.split(tag[1])))

    def _words_of_run(self, run: str) -> str:
        letters = run.lower()
        if letters in self._costs or len(letters) > _LONGEST_RUN:
            return run
        cheapest: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
        for end in range(1, len(letters) + 1):
            splits = [
                (cheapest[start][0] + self._costs[word], [*cheapest[start][1], word])
                for start in range(max(0, end - _LONGEST_WORD), end)
                if start in cheapest and (word := letters[start:end]) in self._costs
            ]
            if splits:
                cheapest[end] = min(splits)
        _, words = cheapest.get(len(letters), (0.0, []))
        return " ".join(words) if 0 < _MIN_MEAN_LETTERS * len(words) <= len(letters) else run
