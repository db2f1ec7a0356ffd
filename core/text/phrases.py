"""Finds a community's own phrases in a post, whatever their case, spacing or disguise."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from core.text.cleaning import clean

# These scripts put no space between words, so a phrase may begin or end anywhere.
_SPACED = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_EDGE = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"
_EMOJI = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X")


def first_in(text: str, phrases: Sequence[str]) -> str | None:
    """The first of the phrases that the post has as whole words, whatever emoji are among them."""
    if not phrases:
        return None
    search, words = _pattern(tuple(phrases)).search, _comparable(text)
    found = search(words) or search(" ".join(_EMOJI.sub(" ", words).split()))
    return found[0] if found else None


def without(text: str, phrases: Sequence[str]) -> str:
    """The rest of the post, so that an allowed phrase shields nothing beside it."""
    if not (phrases and _pattern(tuple(phrases)).search(_comparable(text))):
        return text
    return " ".join(_pattern(tuple(phrases)).sub(" ", _comparable(text)).split())


def _comparable(text: str) -> str:
    return clean(text).replace("\u2019", "'")


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[str, ...]) -> regex.Pattern[str]:
    words = list(filter(None, map(_comparable, phrases)))
    return regex.compile(rf"{_EDGE}\L<words>{_EDGE}", regex.IGNORECASE | regex.V1, words=words)
