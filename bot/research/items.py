"""The statements of a data file with their labels, and one sentence said of several groups."""

import json
import logging
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from adapters.exports import BadRow, ColumnError, Export, Row, read_export
from core.compass import Score
from core.evaluation.estimates import Estimate, mean
from core.evaluation.sampling import grouped, shuffled
from core.scoring.reasons import is_flagged

log = logging.getLogger(__name__)

SLOT = "{group}"
_CLASS = re.compile(r"(-?[0-9]|true|false)(?:\.0*)?(?:e\+00)?")
# Labels whose values are a few fixed words.
_KEYWORDS = ("bias", "bias_text", "context_condition", "side", "tone")


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    reply_to: str | None = None
    labels: Mapping[str, Any] = field(default_factory=dict)


def read_items(path: Path) -> list[Item]:
    """A row's fields are its labels."""
    rows = list(_opened(path))
    if bad := [row for row in rows if isinstance(row, BadRow)]:
        log.warning("Rows left out of %s: %d. The first is at %s.", path, len(bad), bad[0].problem)
    return [
        Item(row.id, row.text, row.reply_to, _labels(row))
        for row in rows
        if isinstance(row, Row) and row.text and not row.is_bot and not row.is_notice
    ]


def in_seeded_order(items: Iterable[Item], seed: int) -> list[Item]:
    return shuffled(items, seed, lambda item: item.id)


def in_turn(label: str, items: Iterable[Item]) -> list[Item]:
    """The label's values take turns, so that any size of sample is as even as the items allow."""
    groups = grouped(items, lambda item: item.labels[label])
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]


def _opened(path: Path) -> Export:
    """Beside the `text` of JSON Lines, even a `title` or a `comment` is a label."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        with suppress(ColumnError):
            return read_export(path, column="text")
    return read_export(path)


def _labels(row: Row) -> dict[str, Any]:
    # They are written out again as JSON, which takes no decimal and no half of an emoji.
    written = json.dumps(row.record, ensure_ascii=False, default=float).encode(errors="replace")
    named = {_folded(name).replace(" ", "_"): it for name, it in json.loads(written).items()}
    return {name: _meant(name, it) for name, it in named.items()}


def _meant(name: str, label: object) -> object:
    """A table holds every label as text, as a person or a spreadsheet has spelt it."""
    if not isinstance(label, str):
        return label
    if found := _CLASS.fullmatch(_folded(label)):
        return json.loads(found[1])
    return _folded(label).removesuffix(".") if name in _KEYWORDS else label.strip()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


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
        return [is_flagged(score, threshold) for score in self.scores]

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
