"""Finds, in a post as it was written, a phrase that a model took from the cleaned text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import regex

from core.text.cleaning import clean

# Scripts that put no spaces between words are matched a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = regex.compile(rf"[{_UNSPACED}]|{_SPACED}+", regex.V1)
_TOKEN = re.compile(r"\S+")
# Where a plain search would find words that no reader sees: links, mentions and emoji names.
_ADDRESS = re.compile(r"://[^\s|>)]*|<[@#!][^\s>]*|:[\w+-]{1,100}:")
_OUTER_MARKS = "*_~|`\"'()[]<>.,;:!?\u201c\u201d\u2018\u2019"


def words_of(text: str) -> list[str]:
    """Without case, punctuation, markup or disguises."""
    # Cleaning leaves nothing of a bare number.
    is_number = not any(map(str.isalpha, text)) and "<" not in text
    readable = unicodedata.normalize("NFKC", text) if is_number else clean(text)
    return _WORD.findall(readable.casefold())


class Locator:
    def __init__(self, post: str) -> None:
        self._post = post
        self._words: list[str] = []
        # For each word, the run of characters between spaces that it came from.
        self._sources: list[tuple[int, int]] = []
        read = cache(words_of)
        for token in _TOKEN.finditer(post):
            words = read(token[0])
            self._words += words
            self._sources += [token.span()] * len(words)

    def find(self, phrase: str) -> Iterator[tuple[int, int]]:
        """The start and end of each place where the post has these whole words, in this order."""
        wanted = words_of(phrase)
        reached = 0
        for first, word in enumerate(self._words if wanted else ()):
            if word == wanted[0] and self._words[first : first + len(wanted)] == wanted:
                start, end = self._sources[first][0], self._sources[first + len(wanted) - 1][1]
                if place := self._narrowed(max(start, reached), end, wanted, start >= reached):
                    reached = place[1]
                    yield place

    def _narrowed(
        self, start: int, end: int, wanted: list[str], is_untouched: bool
    ) -> tuple[int, int] | None:
        stretch = self._post[start:end]
        visible = _ADDRESS.sub(lambda address: " " * len(address[0]), stretch)
        found = list(_WORD.finditer(visible))
        plain = [word[0].casefold() for word in found]
        for first in range(len(plain)):
            if plain[first : first + len(wanted)] == wanted:
                return start + found[first].start(), start + found[first + len(wanted) - 1].end()
        if not is_untouched:
            return None
        # A disguised word is taken whole, with whatever is stuck to it.
        start += len(stretch) - len(stretch.lstrip(_OUTER_MARKS))
        return start, start + len(stretch.strip(_OUTER_MARKS))


def as_written(
    post: str, cleaned: str, places: Iterable[tuple[int, int]]
) -> tuple[tuple[int, int], ...]:
    """Where the post has the words that are at these places in its cleaned text."""
    if post == cleaned:
        return tuple(places)
    in_post, in_cleaned, found = Locator(post), Locator(cleaned), []
    for start, end in places:
        phrase = cleaned[start:end]
        earlier = sum(before <= start for _, before in in_cleaned.find(phrase))
        found += list(in_post.find(phrase))[: earlier + 1][-1:]
    return tuple(sorted(found))
