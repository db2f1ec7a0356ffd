"""Why is a post biased? The checker, then the validator, then the justifier."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from core.checker import check, settle_kind
from core.cleaning import clean
from core.errors import BadReplyError
from core.explanation import Bias, Explanation, Kind, Phrase
from core.justifier import Claim, justify
from core.locating import Locator
from core.models import Chooser, Writer
from core.passages import split_passages
from core.usage import Meter
from core.validator import CUT, OPINION_CUT, validate

# A word that is repeated more often than this has made its point.
_PLACES_OF_A_PHRASE = 5


class ChoosingWriter(Chooser, Writer, Protocol):
    pass


@dataclass(frozen=True)
class Assessment:
    passage: str
    kind: Kind | None
    # 0 for a plain fact, which the validator never sees.
    likelihood: float

    @property
    def is_biased(self) -> bool:
        return self.likelihood > (OPINION_CUT if self.kind is Kind.OPINION else CUT)


async def explain(model: ChoosingWriter, text: str, meter: Meter) -> Explanation:
    """Explain raw text. One passage of opinion, or of high bias, makes the whole of it so."""
    assessments = await assess(model, text, meter)
    biased = [each.passage for each in assessments if each.is_biased]
    return Explanation(
        await _kind(model, assessments, meter),
        Bias.HIGH if biased else Bias.LOW,
        await loaded_phrases(model, text, biased, meter),
    )


async def assess(chooser: Chooser, text: str, meter: Meter) -> list[Assessment]:
    """The verdict on each passage, without the cost of justifying it."""
    assessments = []
    for passage in dict.fromkeys(split_passages(clean(text))):
        checked = await check(chooser, passage, meter)
        likelihood = await validate(chooser, passage, meter) if checked.needs_validation else 0.0
        assessments.append(Assessment(passage, checked.kind, likelihood))
    return assessments


async def loaded_phrases(
    writer: Writer, text: str, passages: Sequence[str], meter: Meter
) -> tuple[Phrase, ...]:
    """What the justifier points at in these passages, as far as the text really has it."""
    claims: list[Claim] = []
    for passage in passages:
        # A refusal to quote the words does not undo the verdict on them.
        with suppress(BadReplyError):
            claims += await justify(writer, passage, meter)
    return await asyncio.to_thread(_verified, text, claims) if claims else ()


async def _kind(chooser: Chooser, assessments: Sequence[Assessment], meter: Meter) -> Kind:
    if any(each.kind is Kind.OPINION for each in assessments):
        return Kind.OPINION
    for each in assessments:
        if each.kind is None and await settle_kind(chooser, each.passage, meter) is Kind.OPINION:
            return Kind.OPINION
    return Kind.FACT


def _verified(text: str, claims: Iterable[Claim]) -> tuple[Phrase, ...]:
    locator = Locator(text)
    found = [
        Phrase(start, end, claim.device)
        for claim in dict.fromkeys(claims)
        for start, end in islice(locator.find(claim.wording), _PLACES_OF_A_PHRASE)
    ]
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: (phrase.start, -phrase.end)):
        if not kept or phrase.start >= kept[-1].end:
            kept.append(phrase)
    return tuple(kept)
