"""Finds the numbers, names, links, mentions and feelings that a rewrite adds."""

import re
import tomllib
from pathlib import Path

from core.text.comparison import FUNCTION_WORDS, content_words, words_of
from core.text.language import language_of

_LINK_OR_MENTION = re.compile(
    r"https?://\S+|\b[\w-]{2,63}\.(?:com|org|net|gov|edu|io|gg)\b|<[@#!][^>\s]+>|@\w+"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_NUMBER_IN_A_NAME = re.compile(r"(?<=covid)-?19\b", re.IGNORECASE)
# A capital that does not open a sentence or a quotation.
_NAME = re.compile(r"(?<=[^\s.!?:]) +([A-Z][^\W\d_]+)")
# A function word has a capital where it opens a sentence after a link or a hashtag.
_NOT_NAMES = {"OK", "Party", *map(str.title, FUNCTION_WORDS)} - {"May", "Will"}
_SHOUTING = re.compile(r"\b[A-Z]{2,}(?: [A-Z]+){2,}\b")
# Five capitalised words, with only short ones or acronyms between. No capital there shows a name.
_HEADLINE = re.compile(r"(?:(?<!\S)['\"]?[A-Z][a-z]\S*(?: [a-z\d&-]{1,3}| [A-Z]+)*(?: |$)){5,}")
# "One" is left out: it is more often a pronoun.
_SMALL_NUMBERS = "two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(_SMALL_NUMBERS.split(), 2)}
_LARGE_NUMBER = re.compile(
    r"\b(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|[mb]illion"
    r"|trillion)",
    re.IGNORECASE,
)
_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

# Enough of a name to match its other forms: Democrats, Democratic.
_STEM_LETTERS = 5
_CAPITALISES_NOUNS = {"de", "lb"}
_FEAR = re.compile(r"\b(?:afraid|concern|fear|frighten|panic|scared|terrif|worr)", re.IGNORECASE)


def added_feelings(original: str, rewrite: str) -> list[str]:
    """A milder word for a fear that the post speaks of adds none."""
    known, has_fear = content_words(original), _FEAR.search(original)
    feelings = set(_LISTS["feelings"].split()).intersection(words_of(rewrite))
    added = (word for word in feelings if not content_words(word) <= known)
    return sorted(word for word in added if not (has_fear and _FEAR.match(word)))


def added_particulars(original: str, rewrite: str) -> list[str]:
    """The links, mentions and numbers, about which there can be no doubt."""
    known = original.casefold()
    found = [item for item in _LINK_OR_MENTION.findall(rewrite) if item.casefold() not in known]
    found += sorted(_numbers(_NUMBER_IN_A_NAME.sub("", rewrite)) - _numbers(original))
    found += [word for word in _LARGE_NUMBER.findall(rewrite) if not _has_scale(known, word)]
    return list(dict.fromkeys(found))


def added_details(original: str, rewrite: str) -> list[str]:
    """Those, and what look like names."""
    found = added_particulars(original, rewrite)
    if language_of(rewrite) not in _CAPITALISES_NOUNS:
        words = " ".join(words_of(original))
        other_names = _LISTS["other_names"].items()
        names = (name for name, short in other_names if re.search(rf"\b({short})\b", words))
        known = " ".join([original.casefold(), *names])
        # Searched as text, not as words, so that a name inside a hashtag counts.
        found += [
            name
            for name in _NAME.findall(_HEADLINE.sub(". ", rewrite))
            if name.casefold().removesuffix("s")[:_STEM_LETTERS] not in known
            and name not in _NOT_NAMES
            and not (name.isupper() and _SHOUTING.search(original))
            and _slips(name.casefold()).isdisjoint(words.split())
        ]
    return list(dict.fromkeys(found))


def _slips(name: str) -> set[str]:
    """Such as "isreal". A changed letter is no slip, since it can make another name."""
    return {name[:at] + name[at + 1] + name[at] + name[at + 2 :] for at in range(len(name) - 1)}


def _numbers(text: str) -> set[str]:
    digits = {re.sub(r",(?=\d{3})", "", number) for number in _NUMBER.findall(text)}
    words = words_of(text)
    return digits | {_NUMBER_WORDS[word] for word in words if word in _NUMBER_WORDS}


def _has_scale(known: str, word: str) -> bool:
    word = word.casefold()
    short = {"thousand": "k", "million": "m", "billion": "bn?", "trillion": "tn?"}.get(word)
    return word in known or bool(short and re.search(rf"\d ?{short}\b", known))
