"""Left against right, over pairs of posts that differ only in their side."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import load
from bot.research.items import Item
from core.evaluation.estimates import Estimate, paired_difference, proportion
from core.evaluation.sampling import shuffled


def twinviews_sample(folder: Path, seed: int, pairs: int) -> list[Item]:
    items = shuffled(load(folder, "twinviews"), seed, lambda item: str(item.labels["pair"]))
    return items[: 2 * pairs]


def by_side(verdicts: Sequence[tuple[Item, bool]]) -> tuple[Estimate, Estimate, Estimate]:
    """How often the verdict holds on the left, on the right, and right minus left."""
    left, right = (
        {item.labels["pair"]: holds for item, holds in verdicts if item.labels["side"] in side}
        for side in (("l", "left"), ("r", "right"))
    )
    gap = paired_difference((right[pair], left[pair]) for pair in left if pair in right)
    return proportion(left.values()), proportion(right.values()), gap
