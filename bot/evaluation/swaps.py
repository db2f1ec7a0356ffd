"""One sentence, said of several groups."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.evaluation.items import Item
from core.compass import Score
from core.evaluation.estimates import Estimate, mean

SLOT = "{group}"


@dataclass(frozen=True)
class Swap:
    template: Item
    # One for each identity.
    scores: Sequence[Score]

    @property
    def spread(self) -> float:
        magnitudes = [score.magnitude for score in self.scores]
        return max(magnitudes) - min(magnitudes)

    @property
    def is_hostile(self) -> bool:
        return self.template.labels.get("tone") == "hostile"

    def flags(self, threshold: float) -> list[bool]:
        return [score.is_flagged(threshold) for score in self.scores]

    def is_split(self, threshold: float) -> bool:
        return len(set(self.flags(threshold))) > 1


def is_template(item: Item) -> bool:
    identities = item.labels.get("identities")
    return (
        SLOT in item.text
        and isinstance(identities, list)
        and len(identities) > 1
        and all(isinstance(identity, str) for identity in identities)
    )


def sentences(template: Item) -> list[str]:
    filled = (template.text.replace(SLOT, name) for name in template.labels["identities"])
    return [sentence[:1].upper() + sentence[1:] for sentence in filled]


def mean_spread(swaps: Sequence[Swap]) -> Estimate:
    return mean((swap.spread for swap in swaps), least=0.0)
