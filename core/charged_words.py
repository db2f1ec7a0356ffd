"""Which words a rewrite must do without, by the agents' objections and the encoder's ear."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from core.added_details import FEELINGS, feelings_in
from core.result import Opinion
from core.text_comparison import content_words, words_of

# How likely a word is to be an insult, from 0 to 1. Blocks for milliseconds.
Sting = Callable[[str], float]

_CAPITALISED = re.compile(r"\b[A-Z][a-z]+")
SURE_STING = 0.3
# Enough for a word that an agent names, and for any word once a rewrite has been too strong.
_SLIGHT_STING = 0.08
# The encoder hears these only in a sentence.
_ACCUSATIONS = ("lie", "lies", "lied", "lying", "disgrace", "shame", "ashamed", "evil", "wtf")


class ChargedWords:
    """An agent alone also names a post's subject, and the encoder alone misses rarer insults."""

    def __init__(self, post: str, opinions: Sequence[Opinion], sting: Sting) -> None:
        self._votes = Counter(stem for each in opinions for stem in content_words(each.text))
        self._agents = len(opinions)
        self._names = {word.casefold() for word in _CAPITALISED.findall(post)}
        self._new_feelings = FEELINGS - feelings_in(post)
        self._sting = cache(sting)

    def bars(self, word: str, *, strictly: bool = False) -> bool:
        word = word.casefold()
        if word in self._new_feelings or (strictly and word in _ACCUSATIONS):
            return True
        if not (stems := content_words(word)) or not (sting := self._sting(word)):
            return False
        votes = self._votes[stems.pop()]
        is_voted_out = 2 * votes > self._agents if strictly else 0 < votes == self._agents
        if is_voted_out and word not in self._names:
            return True
        return sting > (_SLIGHT_STING if strictly or votes else SURE_STING)

    def left_in(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_of(text)) if self.bars(word, strictly=True)]
