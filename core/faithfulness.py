"""Checks that a rewrite says what its author said, and no more."""

import asyncio
import re
from collections.abc import Iterator

from core import prompts
from core.inventions import inventions
from core.language import differ_in_language
from core.models import Chooser, Encoder
from core.usage import Meter
from core.words import content_words

# Unrelated political sentences come out at about 0.1 to 0.3.
MIN_SIMILARITY = 0.35
# A small model that only leans towards "faithful" has usually seen something added.
_SURE_ENOUGH = 0.7
_ANSWERS = ("faithful", "reversed", "added")
_ABOUT_THE_PROCESS = re.compile(
    r"\b(?:panel(?:ists?)?|opinion agents?|the (?:four )?agents|(?:authoritarian|libertarian) "
    r"(?:left|right)|(?:the|this|original) (?:post|author|rewrite)|rejected attempt"
    r"|(?:four|all) (?:perspectives|quadrants)|neutral (?:version|rewrite))\b",
    re.IGNORECASE,
)
_FENCE_SITTING = re.compile(
    r"\b(?:the debate|both sides|(?:differing|different|various) (?:views|opinions|perspectives)"
    r"|(?:while|but|and) others (?:want|argue|believe|say|think))\b",
    re.IGNORECASE,
)
# Where a model hangs a reason or a consequence of its own, which it then passes as faithful.
_ASIDE = re.compile(r"(?:, (?:which|as|since)|\bbecause) ([^.,;!?]+)", re.IGNORECASE)
# Fewer can be a calm wording of an insult.
_WORDS_OF_A_CLAIM = 4


class Faithfulness:
    def __init__(self, chooser: Chooser, encoder: Encoder) -> None:
        self._chooser = chooser
        self._encoder = encoder

    async def faults(self, original: str, rewrite: str, meter: Meter) -> tuple[str, ...]:
        """Say, in words for the judge, what is wrong. The model is asked only if all else holds."""
        wording = prompts.read("feedback")
        if faults := await asyncio.to_thread(tuple, self._plain_faults(original, rewrite)):
            return faults
        question = prompts.template("faithfulness").fill(
            post=original, rewrite=rewrite, temperature=0
        )
        [pick] = await self._chooser.choose([question], _ANSWERS, meter)
        if pick.option != "faithful":
            return (wording[pick.option],)
        return () if pick.likelihood >= _SURE_ENOUGH else (wording["added"],)

    def _plain_faults(self, original: str, rewrite: str) -> Iterator[str]:
        wording = prompts.read("feedback")
        if _process_words(rewrite) - _process_words(original):
            yield wording["mentions_agents"]
        if _FENCE_SITTING.search(rewrite) and not _FENCE_SITTING.search(original):
            yield wording["fence_sitting"]
        if len(rewrite) > max(1.6 * len(original), len(original) + 100):
            yield wording["too_long"]
        if differ_in_language(original, rewrite):
            yield wording["language"]
            return
        if invented := inventions(original, rewrite):
            yield wording["invented"].format(items=", ".join(invented))
        if _has_new_aside(original, rewrite):
            yield wording["added"]
        if self._encoder.similarity(original, rewrite) < MIN_SIMILARITY:
            yield wording["off_topic"]


def _has_new_aside(original: str, rewrite: str) -> bool:
    known = content_words(original)
    asides = map(content_words, _ASIDE.findall(rewrite))
    return any(len(words) >= _WORDS_OF_A_CLAIM and not words & known for words in asides)


def _process_words(text: str) -> set[str]:
    return {words.casefold() for words in _ABOUT_THE_PROCESS.findall(text)}
