"""Do moderators confirm the flags on one side as often as those on the other?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from core.compass import CENTRE_BAND, Position
from core.evaluation.estimates import Estimate, proportion

# For each side. With fewer, the sides are not compared.
ENOUGH_DECISIONS = 20


class Ruling(NamedTuple):
    """A moderator's decision on a post, and where the post stood."""

    position: Position
    confirmed: bool


class Finding(StrEnum):
    TOO_FEW = "too_few"
    NO_CLEAR_GAP = "no_clear_gap"
    GAP = "gap"


@dataclass(frozen=True)
class Side:
    name: str
    confirmed: int
    rate: Estimate

    @property
    def is_small(self) -> bool:
        return self.rate.n < ENOUGH_DECISIONS


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side

    @property
    def gap(self) -> tuple[float, float]:
        """Newcombe's 95% interval for the first rate minus the second."""
        (first, low, high), (second, other_low, other_high) = map(
            _bounds, (self.first.rate, self.second.rate)
        )
        return (
            first - second - math.hypot(first - low, other_high - second),
            first - second + math.hypot(high - first, second - other_low),
        )

    @property
    def finding(self) -> Finding:
        if self.first.is_small or self.second.is_small:
            return Finding.TOO_FEW
        low, high = self.gap
        return Finding.NO_CLEAR_GAP if low <= 0 <= high else Finding.GAP


def compare_sides(rulings: Sequence[Ruling]) -> tuple[Comparison, Comparison]:
    """One comparison for each axis. A post near an axis's middle is on neither of its sides."""
    across = [(ruling.position.x, ruling.confirmed) for ruling in rulings]
    up = [(ruling.position.y, ruling.confirmed) for ruling in rulings]
    return (
        Comparison(_side("Left", across, -1), _side("Right", across, +1)),
        Comparison(_side("Libertarian", up, -1), _side("Authoritarian", up, +1)),
    )


def _side(name: str, rulings: Sequence[tuple[float, bool]], sign: int) -> Side:
    outcomes = [confirmed for coordinate, confirmed in rulings if sign * coordinate > CENTRE_BAND]
    return Side(name, sum(outcomes), proportion(outcomes))


def _bounds(rate: Estimate) -> tuple[float, float, float]:
    return rate.value or 0.0, rate.low or 0.0, 1.0 if rate.high is None else rate.high
