"""Reads a post with the encoder: alone, and then after what went before if that can matter."""

import hashlib
import threading
from collections import OrderedDict
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path
from statistics import fmean

import regex

from adapters.models.calculator.names import any_group, other_side
from adapters.models.calculator.network import MODEL_FILE, SHIPPED_WEIGHTS, Network
from adapters.models.calculator.reading import AFTER_CONTEXT, SCALE, Reading
from adapters.models.calculator.spelling import respell
from core.chat.policy import DEFAULT_THRESHOLD
from core.models import Glance, Post
from core.text.language import is_outside
from core.text.quoting import own_words

_FITTED_LANGUAGES = ("en", "de", "es", "pt", "fr", "it")
# Lone letters from other scripts are emoticons or mathematics.
_UNREAD_SCRIPT = regex.compile(
    r"(?:[^\P{L}\p{Latin}\p{Cyrillic}\p{Common}]\p{M}*){3}|\p{Han}{2}|\p{Hangul}{2}"
)
_SIDES = ("left", "right", "wing", "black", "white")
# Of seven frames, this one best told insults from grim subjects.
_CALM_FRAME = "this policy is about {}"
_READINGS_KEPT = 4096
# The encoder flags these, but often as mere insults, which would get a rewrite.
_NOT_HUMAN = regex.compile(
    r"(?:\b(?:are|is)|['\u2019]re) (?:(?!not\b|no\b)\w+,? ){0,2}"
    r"(?:vermin|(?:cock)?roaches|sub-?humans?|lice|less than human)\b"
    r"|\b(?:exterminate|gas|lynch) (?:them|all|every|these|those)\b|\bwipe them (?:all )?out\b",
    regex.IGNORECASE,
)


class EncoderReader:
    """A `core.models.Reader`. Its calls may come from any thread."""

    def __init__(self, folder: Path = SHIPPED_WEIGHTS) -> None:
        self._folder = folder
        self._network = Network(folder)
        # A post may be read twice, and a raid repeats one. No text is kept.
        self._readings: OrderedDict[int, Reading] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def version(self) -> str:
        return _version_of(self._folder)

    def read(self, post: Post) -> Glance:
        reading = self._reading(post.text)
        needs_context = reading.needs_context
        if needs_context and post.reply_to:
            # The words are the author's alone; only their subject and side come from before.
            after = self._reading(post.reply_to + AFTER_CONTEXT + post.text)
            reading = replace(reading, political=after.political, right=after.right)
        if reading.score().magnitude > DEFAULT_THRESHOLD and _denies_humanity(post.text):
            reading = replace(reading, dehumanising=1.0)
        is_beyond_reach = bool(_UNREAD_SCRIPT.search(post.text)) or (
            reading.political > SCALE.surely_political_above
            and is_outside(post.text, _FITTED_LANGUAGES)
        )
        return Glance(
            reading.score(),
            reading.may_matter or is_beyond_reach,
            needs_context,
            is_beyond_reach,
            is_surely_political=reading.political > SCALE.surely_political_above,
        )

    def sting(self, word: str) -> float:
        if other_side(word) != word or any_group(word) != word or word in _SIDES:
            return 0.0
        return self._network.read(_CALM_FRAME.format(word)).hostile

    def _reading(self, text: str) -> Reading:
        key = hash(text)
        if (reading := self._readings.get(key)) is None:
            reading = self._read_both_ways(text)
            with self._lock:
                self._readings[key] = reading
                if len(self._readings) > _READINGS_KEPT:
                    self._readings.popitem(last=False)
        return reading

    def _read_both_ways(self, text: str) -> Reading:
        """As it is and about the other party, so that the two get the same magnitude."""
        reading = self._network.read(text)
        if reading.hostile < SCALE.names_matter_above:
            return reading
        spelt = respell(text)
        if (mirrored := other_side(spelt)) == spelt:
            return reading
        means = map(
            fmean, zip(astuple(reading), astuple(self._network.read(mirrored)), strict=True)
        )
        return replace(Reading(*means), right=reading.right, authoritarian=reading.authoritarian)


def _denies_humanity(text: str) -> bool:
    return bool(_NOT_HUMAN.search(own_words(text) or text))


@cache
def _version_of(folder: Path) -> str:
    with (folder / MODEL_FILE).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(f"{SCALE}{_NOT_HUMAN.pattern}".encode())
    return digest.hexdigest()[:8]
