"""Which words a rewrite must do without, by the agents' objections and the encoder's ear."""

from collections.abc import Callable, Sequence
from functools import cache

from core.inventions import FEELINGS, feelings_in
from core.result import Opinion
from core.words import content_words, words_of

# How likely a word is to be an insult, from 0 to 1. Blocks for milliseconds.
Sting = Callable[[str], float]

_SURE_STING = 0.3
# Enough for a word that an agent names, and for any word once a rewrite has been too strong.
_SLIGHT_STING = 0.08


class ChargedWords:
    """An agent alone also names a post's subject, and the encoder alone misses rarer insults."""

    def __init__(self, post: str, opinions: Sequence[Opinion], sting: Sting) -> None:
        named = [content_words(opinion.text) for opinion in opinions]
        self._named = set[str]().union(*named)
        self._named_by_all = self._named.intersection(*named)
        self._new_feelings = FEELINGS - feelings_in(post)
        self._sting = cache(sting)

    def bars(self, word: str, *, strictly: bool = False) -> bool:
        word = word.casefold()
        if word in self._new_feelings:
            return True
        if not (stem := content_words(word)) or not (sting := self._sting(word)):
            return False
        if stem <= self._named_by_all:
            return True
        return sting > (_SLIGHT_STING if strictly or stem <= self._named else _SURE_STING)

    def left_in(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_of(text)) if self.bars(word, strictly=True)]
