"""Why is a post biased? A checker, a validator and a justifier.

The trained reader plays all three, but a capable model takes the first two parts.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.explaining import prompts
from core.explaining.explanation import Bias, Device, Explanation, Kind, Phrase
from core.models import Chooser, Pick, Tactic, Wording
from core.scoring.trained_calculator import TrainedCalculator
from core.text.cleaning import clean
from core.text.locating import as_written
from core.text.passages import split_passages
from core.usage import Meter

# A fact with less likelihood of bias than this goes straight to the justifier.
_SIGNS_OF_SLANT = 0.1
# A long post is quoted from its most biased passages.
_PASSAGES_QUOTED = 4
_DEVICES = {
    Tactic.SLANT: Device.SLANT,
    Tactic.LOADED: Device.CHARGE,
    Tactic.NAME_CALLING: Device.LABEL,
    Tactic.EXAGGERATION: Device.EXAGGERATION,
}


@dataclass(frozen=True)
class Explainer:
    calculator: TrainedCalculator
    model: Chooser
    # A model that is not judges worse than the reader, and gets only what the reader cannot read.
    is_capable: bool

    async def explain(self, text: str, meter: Meter, *, is_flagged: bool) -> Explanation:
        """Explain raw text. A flag is not put in question: its explanation only says why."""
        passages = await self.assess(text, meter, is_flagged=is_flagged)
        return await asyncio.to_thread(self.justify, text, passages, is_flagged=is_flagged)

    async def assess(
        self, text: str, meter: Meter, *, is_flagged: bool = False
    ) -> dict[str, Wording]:
        """The checker's and the validator's verdicts on each passage of the cleaned text."""
        passages = {
            passage: await asyncio.to_thread(self.calculator.wording, passage)
            for passage in split_passages(clean(text))
        }
        glance = await asyncio.to_thread(self.calculator.glance, text)
        is_unread = glance.is_beyond_reach and self.calculator.needs_model(glance)
        if not (self.is_capable or is_unread):
            return passages
        for passage, found in passages.items():
            kind = await self._ask("checker", passage, tuple(Kind), meter)
            found = replace(found, is_opinion=kind.option == Kind.OPINION)
            if not is_flagged and (found.is_opinion or is_unread or found.bias > _SIGNS_OF_SLANT):
                bias = await self._ask("validator", passage, ("biased", "neutral"), meter)
                found = replace(found, bias=bias.likelihood_of("biased"))
            passages[passage] = found
        return passages

    def justify(
        self, text: str, passages: dict[str, Wording], *, is_flagged: bool = False
    ) -> Explanation:
        """One passage of opinion, or of bias, makes the whole text so. Blocks."""
        kind = Kind.OPINION if any(it.is_opinion for it in passages.values()) else Kind.FACT
        biased = [passage for passage, found in passages.items() if found.is_biased]
        if not (biased or is_flagged):
            return Explanation(kind, Bias.LOW)
        cleaned = clean(text)
        devices = _DEVICES | ({Tactic.NAME_CALLING: Device.INSULT} if is_flagged else {})
        found = [
            Phrase(start + mark.start, start + mark.end, devices[mark.tactic])
            for passage in sorted(biased, key=lambda it: -passages[it].bias)[:_PASSAGES_QUOTED]
            # Splitting changes a passage only where it cuts a text that has no spaces.
            if (start := cleaned.find(passage)) >= 0
            for mark in passages[passage].phrases
        ]
        if is_flagged:
            found += [Phrase(*place) for place in self.calculator.glance(text).causes]
        return Explanation(kind, Bias.HIGH, _as_written(text, cleaned, found))

    async def _ask(self, agent: str, passage: str, options: Sequence[str], meter: Meter) -> Pick:
        question = prompts.template(agent).fill(post=passage, temperature=0)
        [pick] = await self.model.choose([question], options, meter)
        return pick


def _as_written(text: str, cleaned: str, phrases: Sequence[Phrase]) -> tuple[Phrase, ...]:
    """From the cleaned text to the raw one. Of two that overlap, the one listed first stays."""
    kept: list[Phrase] = []
    for phrase in phrases:
        for start, end in as_written(text, cleaned, [(phrase.start, phrase.end)]):
            if all(end <= other.start or start >= other.end for other in kept):
                kept.append(Phrase(start, end, phrase.device))
    return tuple(sorted(kept, key=lambda phrase: phrase.start))
