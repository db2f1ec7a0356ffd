"""The statements of a data file with their labels, and one sentence said of several groups."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from adapters.exports import Row, read_export
from core.compass import Score
from core.evaluation.estimates import Estimate, mean
from core.evaluation.sampling import grouped, shuffled
from core.scoring.reasons import is_flagged

SLOT = "{group}"


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    reply_to: str | None = None
    labels: Mapping[str, Any] = field(default_factory=dict)


def read_items(path: Path) -> list[Item]:
    """JSON Lines with a `text` in every row keep their other fields as labels."""
    if items := _labelled_items(path):
        return items
    return [
        Item(row.id, row.text, row.reply_to)
        for row in read_export(path)
        if isinstance(row, Row) and not row.is_bot and not row.is_notice
    ]


def in_seeded_order(items: Iterable[Item], seed: int) -> list[Item]:
    return shuffled(items, seed, lambda item: item.id)


def in_turn(label: str, items: Iterable[Item]) -> list[Item]:
    """The label's values take turns, so that any size of sample is as even as the items allow."""
    groups = grouped(items, lambda item: item.labels[label])
    return [item for turn in zip_longest(*groups.values()) for item in turn if item]


def _labelled_items(path: Path) -> list[Item]:
    if path.suffix.lower() not in (".jsonl", ".ndjson") or not path.is_file():
        return []
    try:
        with path.open(encoding="utf-8-sig") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        json.dumps(rows, ensure_ascii=False).encode()  # Refuses lone surrogates.
    except (OSError, ValueError, RecursionError):
        # The export reader skips bad rows, or says what is wrong with the file.
        return []
    if not all(isinstance(row, dict) and isinstance(row.get("text"), str) for row in rows):
        return []
    return [
        Item(
            str(row.get("id", position)),
            row["text"],
            parent if isinstance(parent := row.get("reply_to"), str) else None,
            row,
        )
        for position, row in enumerate(rows, 1)
    ]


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
