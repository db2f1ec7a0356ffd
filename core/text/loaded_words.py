"""Finds the words of a text that judge where they could describe."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from core.text.quoting import own_words

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_PHRASE = 4
_TITLED_SHARE = 0.7
_WEIGHTS = {"strong": 1.0, "mild": 0.35}
# After one of these, a capital letter does not show a name.
_SENTENCE_OPENS = re.compile(r"(?:\A|[.!?:\"\u201c\n])\W*\Z")

Words = tuple[str, ...]


class Device(StrEnum):
    """How a phrase is loaded."""

    INSULT = "insult"
    LABEL = "label"
    ALARM = "alarm"
    BLAME = "blame"
    MOCKERY = "mockery"
    PRAISE = "praise"
    EXAGGERATION = "exaggeration"
    INSINUATION = "insinuation"


@dataclass(frozen=True)
class Loaded:
    # As the text spells it.
    wording: str
    device: Device | None
    # 1 for a word that is nearly always loaded, and less for one that is often plain.
    weight: float = 1.0

    @property
    def is_strong(self) -> bool:
        return self.weight >= _WEIGHTS["strong"]


def loaded_words(cleaned: str) -> list[Loaded]:
    """Those on our English list, each once and in order, but not other people's quoted words."""
    text = own_words(cleaned) or cleaned
    words = list(_WORD.finditer(text))
    spelt = [word[0].casefold() for word in words]
    is_headline = sum(word[0].istitle() for word in words) > _TITLED_SHARE * len(words)
    found: dict[Words, Loaded] = {}
    at = 0
    while at < len(words):
        phrases = (tuple(spelt[at : at + length]) for length in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((each for each in phrases if each in _listed()), None)
        if phrase:
            device, weight = _listed()[phrase]
            if is_headline or device is Device.LABEL or not _is_name(words[at]):
                wording = text[words[at].start() : words[at + len(phrase) - 1].end()]
                found.setdefault(phrase, Loaded(wording, device, weight))
        at += len(phrase) if phrase else 1
    return list(found.values())


def as_loaded(wording: str) -> Loaded:
    """Words that the calculator marked, with their device if the list knows one."""
    return Loaded(wording, next((each.device for each in loaded_words(wording)), None))


def weight_of(words: Iterable[Loaded]) -> float:
    return sum(word.weight for word in words)


def _is_name(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 8) : word.start()]
    return word[0].istitle() and not _SENTENCE_OPENS.search(before)


@cache
def _listed() -> dict[Words, tuple[Device, float]]:
    source = tomllib.loads(
        Path(__file__).with_name("loaded_words.toml").read_text(encoding="utf-8")
    )
    written: dict[Words, tuple[Device, float]] = {}
    inflected = written.copy()
    for strength, weight in reversed(_WEIGHTS.items()):
        for device, entries in source[strength].items():
            for entry in entries.split():
                words = tuple(entry.removesuffix("!").split("-"))
                written[words] = meaning = (Device(device), weight)
                if not entry.endswith("!"):
                    inflected |= dict.fromkeys(_phrase_forms(words), meaning)
    return inflected | written


def _phrase_forms(words: Words) -> Iterator[Words]:
    """With its verb inflected, which comes first, or its noun, which comes last."""
    yield from ((form, *words[1:]) for form in _forms(words[0]))
    yield from ((*words[:-1], form) for form in _forms(words[-1]))


def _forms(word: str) -> list[str]:
    """More than are real, which does no harm."""
    stems = {word, word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word)}
    regular = [stem + ending for stem in stems for ending in ("ed", "ing", "ly", "ness", "est")]
    plural = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|sh|ch|o)$", r"\1e", word)) + "s"
    return [*regular, plural, f"{word}s", re.sub("le$", "ly", re.sub("ic$", "ically", word))]
