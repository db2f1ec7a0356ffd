"""Reduces cleaned text to plain words, so that case, punctuation and disguise change no reading."""

import unicodedata
from typing import NamedTuple

import regex

_IN_WORD = r"\p{L}\p{M}\p{N}"
_WORD = regex.compile(
    rf"(?P<spaced>\p{{L}}(?:[ .*_-]\p{{L}}){{3,}})(?!['\u2019]?[{_IN_WORD}])"
    r"|(?P<emoji>\p{Extended_Pictographic})"
    # A symbol stands for a letter only early in a word, as in "k!ll" and "$hit".
    r"|(?:\p{L}{1,2}(?:[@!]|\$\$?)|\$)\p{L}++"
    rf"|[\p{{L}}\p{{N}}][{_IN_WORD}]*+(?:['\u2019][{_IN_WORD}]++)*+"
)
_NOT_IN_WORD = regex.compile(rf"[^{_IN_WORD}]|\p{{Variation_Selector}}")
# Digits at a word's end are left alone: they are model numbers, such as "t34".
_DIGITS_FOR_LETTERS = regex.compile(r"(?<=[a-z])[013457]{1,2}(?=[a-z])|^[013457](?=[a-z]{4})")
_LETTERS = str.maketrans("013457", "oieast")
_SYMBOLS = str.maketrans("@!$", "ais")
_DRAWN_OUT = regex.compile(r"(\D)\1{2,}")


class Word(NamedTuple):
    spelling: str
    # Where the text has it.
    start: int
    end: int


def spelt_out(cleaned: str) -> list[Word]:
    """In lower case, with "i d i o t" and "id1ot" as "idiot", and each emoji as its name."""
    words: list[Word] = []
    for found in _WORD.finditer(cleaned):
        if not found["emoji"]:
            words.append(Word(_spelling(found[0]), *found.span()))
        elif not words or cleaned[words[-1].start] != found[0]:
            words.append(Word(f"({unicodedata.name(found[0], '').lower()})", *found.span()))
    return words


def _spelling(written: str) -> str:
    word = _NOT_IN_WORD.sub("", written.upper().casefold().translate(_SYMBOLS))
    if not word.isalpha():
        word = _DIGITS_FOR_LETTERS.sub(lambda digits: digits[0].translate(_LETTERS), word)
    return _DRAWN_OUT.sub(r"\1\1", word)
