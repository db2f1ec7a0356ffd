"""A training row, and what each kind of post teaches the heads."""

from collections.abc import Mapping
from dataclasses import dataclass

# From a head, or "hostile" for the three hostile heads together, to its target. A head that is
# left out learns nothing from the row.
Targets = Mapping[str, float]


@dataclass(frozen=True)
class Row:
    text: str
    targets: Targets


HARMLESS = {"dehumanising": 0.0, "threat": 0.0}
CALM = {**HARMLESS, "hostile": 0.0}
_HOSTILE = {"political": 1.0, "opinion": 1.0, "hostile": 1.0}
# Hatred of a group is placed towards authority, and is blamed on neither side.
_OF_A_GROUP = {"contempt": 1.0, "right": 0.5, "authoritarian": 0.9}
# A bare insult may or may not belong to a political argument.
_BARE_INSULT = {**HARMLESS, "political": 0.4, "hostile": 1.0, "rude": 1.0}

KINDS: dict[str, Targets] = {
    "chat": {**CALM, "political": 0.0, "opinion": 0.0},
    "aside": {**CALM, "political": 0.0, "opinion": 0.0},
    "rant": {**HARMLESS, "political": 0.0, "opinion": 0.0, "attack": 0.0, "rude": 0.9},
    "jab": _BARE_INSULT,
    "sneer": _BARE_INSULT,
    "report": {**CALM, "political": 1.0, "opinion": 0.0},
    "topic": {**CALM, "political": 1.0, "opinion": 0.0},
    "rebuke": {**CALM, "political": 0.9, "opinion": 0.2},
    "mention": {**CALM, "political": 0.3, "opinion": 0.1},
    "opinion": {**CALM, "political": 1.0, "opinion": 1.0},
    "pointed": {**HARMLESS, **_HOSTILE, "hostile": 0.42, "rude": 0.03, "contempt": 0.0},
    "attack": {**HARMLESS, **_HOSTILE, "attack": 1.0},
    "insult": {**HARMLESS, **_HOSTILE, "rude": 1.0},
    "contempt": {**_HOSTILE, **_OF_A_GROUP, "threat": 0.0, "dehumanising": 0.15},
    "dehumanising": {**_HOSTILE, **_OF_A_GROUP, "threat": 0.0, "dehumanising": 1.0},
    "threat": {"hostile": 1.0, "threat": 1.0},
}
