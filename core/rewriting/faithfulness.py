"""Checks that the embedded model's rewrite says what its author said, and no more."""

import asyncio
import re
from collections.abc import Iterator

from core.models import Chooser, Encoder, Entailment
from core.rewriting import prompts
from core.rewriting.negation import flipped_phrases
from core.rewriting.references import MarkedPost
from core.text.added_details import added_details, added_feelings
from core.text.comparison import content_words, coverage, words_of
from core.text.language import ENGLISH, differ_in_language, language_of
from core.text.loaded_words import Device, loaded_words
from core.text.phrases import first_in
from core.usage import Meter

# Unrelated political sentences come out at about 0.1 to 0.3.
MIN_SIMILARITY = 0.35
# A small model that only leans towards "faithful" has usually seen something added.
_SURE_ENOUGH = 0.7
_LEAST_ENTAILED = 0.1
# The share of a post's content words, insults included, under which its main claim is gone.
_LEAST_KEPT = 0.25
# What takes an insult's place. The entailment model does not see that the insult implied it.
_DISAPPROVAL = re.compile(
    r"(?:(?<=[.!?])|,(?: and)?) (?:I disagree(?: with (?:them|that))?|(?:that|it|this)(?:'s| is) "
    r"(?:(?:a bad|not a good) (?:idea|thing)|a mistake|wrong))(?:[.!]|$)",
    re.IGNORECASE,
)
_ANSWERS = ("faithful", "reversed", "added", "dropped")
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
# What is left of "Clowns, all of them." when only the insult is cut.
_STUB = re.compile(
    r"[.!?] (?:all|each|both|every (?:single |last )?one|the (?:whole )?lot) of (?:them|you)"
    r"(?:[.!]|$)",
    re.IGNORECASE,
)
# Where a model hangs a reason or a consequence of its own, which it then passes as faithful.
_ASIDE = re.compile(r"(?:, (?:which|as|since)|\bbecause) ([^.,;!?]+)", re.IGNORECASE)
# Fewer can be a calm wording of an insult.
_WORDS_OF_A_CLAIM = 4


class Faithfulness:
    def __init__(
        self, chooser: Chooser, encoder: Encoder, entailment: Entailment | None = None
    ) -> None:
        """With `entailment`, the chooser is asked only about posts that are not in English."""
        self._chooser = chooser
        self._encoder = encoder
        self._entailment = entailment

    async def faults(self, original: str, rewrite: str, meter: Meter) -> tuple[str, ...]:
        """Say, in words for the judge, what is wrong. A model is asked only if all else holds."""
        wording = prompts.read("feedback")
        original, rewrite = MarkedPost.unmarked(original), MarkedPost.unmarked(rewrite)
        if faults := await asyncio.to_thread(tuple, self._plain_faults(original, rewrite)):
            return faults
        if self._entailment and language_of(original) == ENGLISH:
            found = _faults_of_meaning(self._entailment, original, rewrite)
            return await asyncio.to_thread(tuple, found)
        question = prompts.template("faithfulness").fill(
            post=original, rewrite=rewrite, temperature=0
        )
        [pick] = await self._chooser.choose([question], _ANSWERS, meter)
        if pick.option != "faithful":
            return (wording[pick.option],)
        return () if pick.likelihood >= _SURE_ENOUGH else (wording["added"],)

    def _plain_faults(self, original: str, rewrite: str) -> Iterator[str]:
        wording = prompts.read("feedback")
        if _process_words(rewrite) - set(words_of(original)):
            yield wording["mentions_agents"]
        if _FENCE_SITTING.search(rewrite) and not _FENCE_SITTING.search(original):
            yield wording["fence_sitting"]
        if _STUB.search(rewrite) and not _STUB.search(original):
            yield wording["stub"]
        if len(rewrite) > max(1.6 * len(original), len(original) + 100):
            yield wording["too_long"]
        if differ_in_language(original, rewrite):
            yield wording["language"]
            return
        if invented := added_details(original, rewrite):
            yield wording["invented"].format(items=", ".join(invented))
        if taunts := _new_taunts(original, rewrite):
            yield wording["taunt"].format(words=", ".join(sorted(taunts)))
        if _has_new_aside(original, rewrite):
            yield wording["added"]
        if self._encoder.similarity(original, rewrite) < MIN_SIMILARITY:
            yield wording["off_topic"]


def _faults_of_meaning(model: Entailment, original: str, rewrite: str) -> Iterator[str]:
    wording = prompts.read("feedback")
    if feelings := added_feelings(original, rewrite):
        yield wording["feeling"].format(words=", ".join(feelings))
    elif coverage(original, rewrite) < _LEAST_KEPT:
        yield wording["dropped"]
    elif flipped_phrases(original, rewrite):
        yield wording["reversed"]
    elif not _follows(model, original, rewrite):
        yield wording["does_not_follow"]


def _follows(model: Entailment, original: str, rewrite: str) -> bool:
    return model.entailment(original, _DISAPPROVAL.sub("", rewrite)) >= _LEAST_ENTAILED


def _has_new_aside(original: str, rewrite: str) -> bool:
    known = content_words(original)
    asides = map(content_words, _ASIDE.findall(rewrite))
    return any(len(words) >= _WORDS_OF_A_CLAIM and not words & known for words in asides)


def _new_taunts(original: str, rewrite: str) -> set[str]:
    """A score does not show one insult swapped for another."""
    insults = (each for each in loaded_words(rewrite) if each.device is Device.INSULT)
    strong = {each.wording.casefold() for each in insults if each.is_strong}
    return {words for words in strong if not first_in(original, [words])}


def _process_words(text: str) -> set[str]:
    """The last word of each phrase, which a post about an author or a panel has too."""
    return {words_of(phrase)[-1] for phrase in _ABOUT_THE_PROCESS.findall(text)}
