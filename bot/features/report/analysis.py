"""What is worked out from a report's cases: the compass, the fairness check and the advice."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from core.compass import CENTRE_BAND, MAX_MAGNITUDE, Position
from core.evaluation.estimates import Estimate, proportion

# With more rewrites than this, arrows are averaged by direction.
MOST_ARROWS = 40
_DIRECTIONS = 12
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


def lay_out(posts: Sequence[Position], moves: Sequence[Arrow]) -> Compass:
    """Its size has a bound, however many posts there are."""
    is_crowded = len(moves) > MOST_ARROWS
    dots = _dots(posts, cell=1.0 if len(posts) > MOST_ARROWS else 0.25)
    return Compass(dots, _averaged(moves) if is_crowded else tuple(moves), is_crowded)


def _dots(posts: Sequence[Position], cell: float) -> tuple[Dot, ...]:
    cells = defaultdict(list)
    for post in posts:
        cells[round(post.x / cell), round(post.y / cell)].append(post)
    fullest = max(map(len, cells.values()), default=1)
    lone = min(_LONE_RADIUS, _LARGEST_RADIUS / math.sqrt(fullest))
    return tuple(
        Dot(_centre(group), len(group), max(_SMALLEST_RADIUS, lone * math.sqrt(len(group))))
        for group in cells.values()
    )


def _averaged(moves: Sequence[Arrow]) -> tuple[Arrow, ...]:
    sectors = defaultdict(list)
    for move in moves:
        turn = math.atan2(move.post.y, move.post.x) / math.tau
        sectors[round(turn * _DIRECTIONS) % _DIRECTIONS].append(move)
    return tuple(
        Arrow(_centre(move.post for move in group), _centre(move.rewrite for move in group))
        for group in sectors.values()
    )


def _centre(positions: Iterable[Position]) -> Position:
    xs, ys = zip(*((position.x, position.y) for position in positions), strict=True)
    return Position(fmean(xs), fmean(ys))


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


def advise(rulings: Sequence[Ruling], present: float) -> Advice:
    """The step that would have agreed with most decisions, if it clearly beats staying put."""
    if len(rulings) < DECISIONS_FOR_ADVICE:
        return Advice(len(rulings))
    decided = [(ruling.position.magnitude, ruling.confirmed) for ruling in rulings]
    best, best_gain = None, 0
    # Nearest first, so that a tie goes to the smaller change.
    for steps in sorted(range(-_STEPS_DOWN, _STEPS_UP + 1), key=abs):
        candidate = present + steps * _STEP
        low, high = sorted((present, candidate))
        between = [confirmed for magnitude, confirmed in decided if low < magnitude <= high]
        put_right = [confirmed == (candidate < present) for confirmed in between]
        gain = 2 * sum(put_right) - len(put_right)
        is_clear = (proportion(put_right).low or 0) > 0.5
        if 0 < candidate < MAX_MAGNITUDE and is_clear and gain > best_gain:
            best, best_gain = Change(candidate, sum(between), between.count(False)), gain
    return Advice(len(rulings), best)
