"""What the compass shows, for the page and the picture alike."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from core.compass import Position

# With more rewrites than this, arrows are averaged by direction.
MOST_ARROWS = 40
_DIRECTIONS = 12
_SMALLEST_RADIUS = 0.1
_LONE_RADIUS = 0.26
_LARGEST_RADIUS = 0.5
# Leaves the ring at an arrow's end in sight.
_ARROW_GAP = 0.3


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
