"""Finds the numbers, links, mentions and names that a model's text adds to its source."""

import re
from difflib import get_close_matches
from itertools import pairwise

from core.text.comparison import words_of

_LINK_OR_MENTION = re.compile(
    r"https?://\S+|\b[\w-]{2,63}\.(?:com|org|net|gov|edu|io|gg)\b|<[@#!][^>\s]+>|@\w+"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NUMBER_IN_A_NAME = re.compile(r"(?<=covid)-?19\b", re.IGNORECASE)
# "One" is left out: it is more often a pronoun.
_SMALL_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_SMALL_NUMBERS.split(), 2)}
_LARGE_NUMBER = re.compile(
    r"\b(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|[mb]illion"
    r"|trillion)",
    re.IGNORECASE,
)


def added_particulars(original: str, rewrite: str) -> list[str]:
    """The links, mentions and numbers, about which there can be no doubt."""
    known = original.casefold()
    found = [item for item in _LINK_OR_MENTION.findall(rewrite) if item.casefold() not in known]
    found += sorted(_numbers(_NUMBER_IN_A_NAME.sub("", rewrite)) - _numbers(original))
    found += [word for word in _LARGE_NUMBER.findall(rewrite) if not _has_scale(known, word)]
    return list(dict.fromkeys(found))


def added_names(original: str, text: str) -> list[str]:
    """Words with a capital in mid-sentence that the original lacks, even misspelt or in a tag."""
    known = words_of(original)
    inner = (word for before, word in pairwise(text.split()) if before[-1].isalpha())
    names = (name for word in inner if word[0].isupper() for name in words_of(word)[:1])
    absent = (name for name in names if name not in "".join(known))
    return [name for name in absent if not get_close_matches(name, known, cutoff=0.7)]


def _numbers(text: str) -> set[str]:
    digits = {re.sub(r",(?=\d{3})", "", number) for number in _NUMBER.findall(text)}
    words = words_of(text)
    return digits | {_NUMBER_WORDS[word] for word in words if word in _NUMBER_WORDS}


def _has_scale(known: str, word: str) -> bool:
    word = word.casefold()
    short = {"thousand": "k", "million": "m", "billion": "bn?", "trillion": "tn?"}.get(word)
    return word in known or bool(short and re.search(rf"\d ?{short}\b", known))
