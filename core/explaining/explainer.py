"""Why is a post biased? A checker, a validator and a justifier, of which two ask the model."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from core.explaining import prompts
from core.explaining.explanation import Bias, Explanation, Kind, Phrase
from core.models import Causes, Chooser, Pick
from core.text.cleaning import clean
from core.text.loaded_words import Loaded, as_loaded, loaded_words, weight_of
from core.text.locating import Locator
from core.text.passages import split_passages
from core.usage import Meter

# In log-odds, added to the validator's. Set for the embedded model on benchmarks/data/wording.jsonl
# and on TwinViews' training opinions.
_WORTH_OF_A_WORD, _DOUBT = 2.0, 1.5
# A model that gives no likelihoods is not as sure as its 0 or 1.
_SUREST = 0.98
# A word that is repeated more often than this has made its point.
_PLACES_OF_A_PHRASE = 5
_FEWEST_PHRASES = 2


@dataclass(frozen=True)
class Assessment:
    words: list[Loaded]
    # 0 for a passage with no loaded word, which the validator never sees.
    likelihood: float

    @property
    def is_biased(self) -> bool:
        return self.likelihood > 0.5


async def explain(
    model: Chooser, causes: Causes, text: str, meter: Meter, *, is_flagged: bool
) -> Explanation:
    """Explain raw text. A flag is not put in question: its explanation only says why."""
    kind = await _check(model, text, meter)
    if is_flagged:
        marked = await asyncio.to_thread(causes, text)
        words = list(map(as_loaded, marked)) or loaded_words(clean(text))
    elif not (words := words_at_fault(await assess(model, text, meter))):
        return Explanation(kind, Bias.LOW)
    return Explanation(kind, Bias.HIGH, await asyncio.to_thread(justify, text, words))


async def assess(model: Chooser, text: str, meter: Meter) -> list[Assessment]:
    """The validator's verdict on each passage. The words tip it, and it must have some to quote."""
    assessments = []
    for passage in _passages(text):
        likelihood = 0.0
        if words := loaded_words(passage):
            pick = await _ask(model, "validator", passage, ("biased", "neutral"), meter)
            said = min(max(pick.likelihood_of("biased"), 1 - _SUREST), _SUREST)
            odds = said / (1 - said) * math.exp(_WORTH_OF_A_WORD * weight_of(words) - _DOUBT)
            likelihood = odds / (1 + odds)
        assessments.append(Assessment(words, likelihood))
    return assessments


def words_at_fault(assessments: Iterable[Assessment]) -> list[Loaded]:
    return [word for each in assessments if each.is_biased for word in each.words]


def justify(text: str, words: Sequence[Loaded]) -> tuple[Phrase, ...]:
    """Where the raw text has the worst of these words. Neighbours make one phrase."""
    strong = [word for word in words if word.is_strong]
    locator = Locator(text)
    found = [
        Phrase(start, end, word.device)
        for word in (strong if len(strong) >= _FEWEST_PHRASES else words)
        for start, end in islice(locator.find(word.wording), _PLACES_OF_A_PHRASE)
    ]
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: (phrase.start, -phrase.end)):
        if kept and text[kept[-1].end : phrase.start] == " ":
            kept[-1] = Phrase(kept[-1].start, phrase.end, phrase.device)
        elif not kept or phrase.start >= kept[-1].end:
            kept.append(phrase)
    return tuple(kept)


async def _check(model: Chooser, text: str, meter: Meter) -> Kind:
    """One passage of opinion makes the whole text so."""
    for passage in _passages(text):
        if (await _ask(model, "checker", passage, tuple(Kind), meter)).option == Kind.OPINION:
            return Kind.OPINION
    return Kind.FACT


def _passages(text: str) -> list[str]:
    return list(dict.fromkeys(split_passages(clean(text))))


async def _ask(
    model: Chooser, agent: str, passage: str, options: Sequence[str], meter: Meter
) -> Pick:
    question = prompts.template(agent).fill(post=passage, temperature=0)
    [pick] = await model.choose([question], options, meter)
    return pick
