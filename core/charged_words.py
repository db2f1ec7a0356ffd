"""Which words a rewrite must do without: by the agents' objections, our list and the encoder."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from core.added_details import FEELINGS, feelings_in
from core.explanation import Device
from core.loaded_words import SURE_STING, Sting, loaded_words
from core.result import Opinion
from core.text_comparison import content_words, words_of

_CAPITALISED = re.compile(r"\b[A-Z][a-z]+")
# Enough for a word that an agent names, and for any word once a rewrite has been too strong.
_SLIGHT_STING = 0.08
# The encoder hears these only in a sentence.
_ACCUSATIONS = ("shame", "ashamed", "wtf")


class ChargedWords:
    """An agent alone also names a post's subject, and the encoder alone misses rarer insults."""

    def __init__(self, post: str, opinions: Sequence[Opinion], sting: Sting) -> None:
        self._votes = Counter(stem for each in opinions for stem in content_words(each.text))
        self._agents = len(opinions)
        self._words = set(words_of(post))
        self._loaded = {word.wording.casefold() for word in loaded_words(post)}
        self._names = {word.casefold() for word in _CAPITALISED.findall(post)}
        self._new_feelings = FEELINGS - feelings_in(post)
        self._sting = cache(sting)

    def bars(self, word: str, *, strictly: bool = False) -> bool:
        word = word.casefold()
        if word in self._new_feelings or (strictly and word in _ACCUSATIONS):
            return True
        if not (stems := content_words(word)):
            return False
        votes = self._votes[stems.pop()]
        if self._is_loaded(word, is_doubted=strictly or votes > 0):
            return True
        if not (sting := self._sting(word)):
            return False
        is_voted_out = 2 * votes > self._agents if strictly else 0 < votes == self._agents
        if is_voted_out and word not in self._names:
            return True
        return sting > (_SLIGHT_STING if strictly or votes else SURE_STING)

    def left_in(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_of(text)) if self.bars(word, strictly=True)]

    def _is_loaded(self, word: str, *, is_doubted: bool) -> bool:
        if not (listed := next(iter(loaded_words(word)), None)):
            return False
        if word not in self._words:
            # Kept from an insult, a small model reaches for another, or for its opposite.
            return listed.is_strong or listed.device is Device.PRAISE
        # Otherwise the post has it as a name, or in a quotation.
        is_own = word in self._loaded and listed.device is not Device.PRAISE
        return is_own and listed.is_strong and (is_doubted or listed.device is Device.INSULT)
