"""The two-axis political compass."""

import math
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from enum import StrEnum
from statistics import fmean
from typing import Any

AXIS_LIMIT = 10.0
MAX_MAGNITUDE = math.hypot(AXIS_LIMIT, AXIS_LIMIT)
# A coordinate this close to zero does not name a side.
CENTRE_BAND = 1.0
# A post beyond this magnitude is no centrist, however close to an axis it lies.
CENTRIST_UP_TO = 4.0


class Quadrant(StrEnum):
    AUTHORITARIAN_LEFT = "AL"
    AUTHORITARIAN_RIGHT = "AR"
    LIBERTARIAN_LEFT = "LL"
    LIBERTARIAN_RIGHT = "LR"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()


@dataclass(frozen=True)
class Position:
    """x runs from left (-10) to right (+10), y from libertarian (-10) to authoritarian (+10)."""

    x: float
    y: float

    @classmethod
    def towards(cls, x: float, y: float, *, magnitude: float) -> "Position":
        """The point at this distance from the centre, in the direction of (x, y)."""
        angle = math.atan2(y, x)
        return cls(magnitude * math.cos(angle), magnitude * math.sin(angle))

    @property
    def magnitude(self) -> float:
        return math.hypot(self.x, self.y)

    @property
    def label(self) -> str:
        """Name the quadrant, or the axis when the other coordinate is near zero."""
        if self.magnitude <= CENTRE_BAND:
            return "Neutral"
        side = "Left" if self.x < 0 else "Right"
        authority = "Libertarian" if self.y < 0 else "Authoritarian"
        if min(abs(self.x), abs(self.y)) > CENTRE_BAND:
            return f"{authority} {side}"
        is_sideways = abs(self.x) >= abs(self.y)
        if self.magnitude > CENTRIST_UP_TO:
            return side if is_sideways else authority
        return f"Centrist {side}" if is_sideways else f"{authority} Centrist"

    def relative_to(self, origin: "Position") -> "Position":
        """Move `origin` to the centre, staying on the compass."""
        return Position(_clamp(self.x - origin.x), _clamp(self.y - origin.y))


ORIGIN = Position(0.0, 0.0)


@dataclass(frozen=True)
class Score:
    """Where a text stands, and the marks against it. `core.scoring.reasons` says what they mean."""

    position: Position
    abusive: bool = False
    # A threat is also abusive.
    threat: bool = False
    _: KW_ONLY
    at_risk: bool = False
    doxxing: bool = False
    smear: bool = False
    attack: bool = False
    # Both are None in a score that was stored without them.
    political: bool | None = None
    # The highest magnitude that its calculator gives.
    scale: int | None = None

    @property
    def magnitude(self) -> float:
        return self.position.magnitude

    @property
    def label(self) -> str:
        return "Not political" if self.political is False else self.position.label

    @property
    def marks(self) -> frozenset[str]:
        return frozenset(mark for mark in MARKS if getattr(self, mark))

    def marked(self, marks: Collection[str]) -> "Score":
        """With these marks, and no others."""
        given: dict[str, Any] = {mark: mark in marks for mark in MARKS}
        return replace(self, **given)

    def calibrated(self, offset: Position) -> "Score":
        """Only a political text has a place on the compass."""
        position = ORIGIN if self.political is False else self.position.relative_to(offset)
        # A model that does not say leaves other texts at the centre.
        return replace(self, position=position, political=self.political or position != ORIGIN)


MARKS = tuple(field.name for field in fields(Score) if field.type is bool)


def worst_of(scores: Sequence[Score]) -> Score:
    """The furthest from the centre, with the marks of them all."""
    furthest = max(
        scores,
        key=lambda score: (score.magnitude, bool(score.political)),
        default=Score(ORIGIN, political=False),
    )
    return furthest.marked({mark for score in scores for mark in score.marks})


def mean_position(positions: Sequence[Position]) -> Position:
    return Position(fmean(each.x for each in positions), fmean(each.y for each in positions))


def _clamp(coordinate: float) -> float:
    return max(-AXIS_LIMIT, min(AXIS_LIMIT, coordinate))
