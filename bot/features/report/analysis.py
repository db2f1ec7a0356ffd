"""What is worked out from a report's cases: the compass, the fairness check and the advice.

Positions come as an array, with a row of x and y for each post.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.compass import CENTRE_BAND, MAX_MAGNITUDE, Position
from core.evaluation.estimates import Estimate, wilson

# With more rewrites than this, arrows are averaged by direction.
MOST_ARROWS = 40
_DIRECTIONS = 12
# More than lie along one side of the compass.
_MOST_CELLS = 100
_SMALLEST_RADIUS = 0.1
_LONE_RADIUS = 0.26
_LARGEST_RADIUS = 0.5
# Leaves the ring at an arrow's end in sight.
_ARROW_GAP = 0.3

# For each side. With fewer, the sides are not compared.
DECISIONS_FOR_A_SIDE = 20

DECISIONS_FOR_ADVICE = 30
_STEP = 0.5
_STEPS_UP = 6
# Under the threshold, moderators see only what members send them, which is no fair sample.
_STEPS_DOWN = 2


@dataclass(frozen=True)
class Dot:
    position: Position
    posts: int
    radius: float


@dataclass(frozen=True, slots=True)
class Arrow:
    post: Position
    rewrite: Position

    @property
    def tip(self) -> Position | None:
        """None when the arrow would be too short to draw."""
        across, up = self.rewrite.x - self.post.x, self.rewrite.y - self.post.y
        length = math.hypot(across, up)
        if length < 3 * _ARROW_GAP:
            return None
        share = 1 - _ARROW_GAP / length
        return Position(self.post.x + share * across, self.post.y + share * up)


@dataclass(frozen=True)
class Compass:
    dots: tuple[Dot, ...]
    arrows: tuple[Arrow, ...]
    arrows_are_averages: bool


def lay_out(posts: np.ndarray, moves: np.ndarray) -> Compass:
    """Its size has a bound, however many posts there are. A move is a post and its rewrite."""
    is_crowded = len(moves) > MOST_ARROWS
    if is_crowded:
        turns = np.arctan2(moves[:, 1], moves[:, 0]) / math.tau
        moves, _ = _centres(moves, np.round(turns * _DIRECTIONS) % _DIRECTIONS)
    arrows = tuple(Arrow(Position(*move[:2]), Position(*move[2:])) for move in moves.tolist())
    return Compass(_dots(posts, cell=1.0 if len(posts) > MOST_ARROWS else 0.25), arrows, is_crowded)


def _dots(posts: np.ndarray, cell: float) -> tuple[Dot, ...]:
    across, up = np.round(posts / cell).T
    centres, sizes = _centres(posts, across * _MOST_CELLS + up)
    lone = min(_LONE_RADIUS, _LARGEST_RADIUS / math.sqrt(max(sizes, default=1)))
    return tuple(
        Dot(Position(*centre), size, max(_SMALLEST_RADIUS, lone * math.sqrt(size)))
        for centre, size in zip(centres.tolist(), sizes, strict=True)
    )


def _centres(rows: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The mean of the rows that share each key, and their number."""
    groups = (keys - keys.min(initial=0)).astype(int)
    sizes = np.bincount(groups)
    used = np.flatnonzero(sizes)
    means = [np.bincount(groups, column)[used] / sizes[used] for column in rows.T]
    return np.column_stack(means), sizes[used].tolist()


def magnitudes(positions: np.ndarray) -> np.ndarray:
    """Rounded, so that a post that is exactly at a threshold is not read as over it."""
    across, up = positions.T
    return np.asarray(np.sqrt(across * across + up * up).round(6))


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
        return self.rate.n < DECISIONS_FOR_A_SIDE


@dataclass(frozen=True)
class Comparison:
    first: Side
    second: Side

    @property
    def gap(self) -> tuple[float, float]:
        return gap_between(self.first.rate, self.second.rate)

    @property
    def finding(self) -> Finding:
        if self.first.is_small or self.second.is_small:
            return Finding.TOO_FEW
        low, high = self.gap
        return Finding.NO_CLEAR_GAP if low <= 0 <= high else Finding.GAP


def compare_sides(posts: np.ndarray, confirmed: np.ndarray) -> tuple[Comparison, Comparison]:
    """One comparison for each axis. A post near an axis's middle is on neither of its sides."""

    def side(name: str, towards: np.ndarray) -> Side:
        outcomes = confirmed[towards > CENTRE_BAND]
        return Side(name, int(outcomes.sum()), _rate(outcomes))

    across, up = posts.T
    return (
        Comparison(side("Left", -across), side("Right", across)),
        Comparison(side("Libertarian", -up), side("Authoritarian", up)),
    )


def _rate(outcomes: np.ndarray) -> Estimate:
    return wilson(float(outcomes.mean()), len(outcomes)) if len(outcomes) else Estimate(None, 0)


def gap_between(one: Estimate, other: Estimate) -> tuple[float, float]:
    """Newcombe's 95% interval for one rate minus the other."""
    (first, low, high), (second, other_low, other_high) = map(_bounds, (one, other))
    return (
        first - second - math.hypot(first - low, other_high - second),
        first - second + math.hypot(high - first, second - other_low),
    )


def _bounds(rate: Estimate) -> tuple[float, float, float]:
    return rate.value or 0.0, rate.low or 0.0, 1.0 if rate.high is None else rate.high


@dataclass(frozen=True)
class Change:
    """A threshold, and the decided posts that lie between it and the present one."""

    threshold: float
    confirmed: int
    dismissed: int


@dataclass(frozen=True)
class Advice:
    decisions: int
    change: Change | None = None

    @property
    def is_premature(self) -> bool:
        return self.decisions < DECISIONS_FOR_ADVICE


def advise(heats: np.ndarray, confirmed: np.ndarray, present: float) -> Advice:
    """The step that would have agreed with most decisions, if it clearly beats staying put."""
    if len(heats) < DECISIONS_FOR_ADVICE:
        return Advice(len(heats))
    best, best_gain = None, 0
    # Nearest first, so that a tie goes to the smaller change.
    for steps in sorted(range(-_STEPS_DOWN, _STEPS_UP + 1), key=abs):
        candidate = present + steps * _STEP
        low, high = sorted((present, candidate))
        between = confirmed[(low < heats) & (heats <= high)]
        put_right = between == (candidate < present)
        gain = 2 * int(put_right.sum()) - len(put_right)
        is_clear = (_rate(put_right).low or 0) > 0.5
        if 0 < candidate < MAX_MAGNITUDE and is_clear and gain > best_gain:
            best, best_gain = Change(candidate, int(between.sum()), int((~between).sum())), gain
    return Advice(len(heats), best)
