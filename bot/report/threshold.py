"""Suggests a threshold by counting decisions. It is advice: nothing is fitted or changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.report.fairness import Ruling
from core.compass import MAX_MAGNITUDE
from core.evaluation.estimates import proportion

ENOUGH_DECISIONS = 30
_STEP = 0.5
_STEPS_UP = 6
# Under the threshold, moderators see only what members send them, which is no fair sample.
_STEPS_DOWN = 2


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
        return self.decisions < ENOUGH_DECISIONS


def advise(rulings: Sequence[Ruling], present: float) -> Advice:
    """The step that would have agreed with most decisions, if it clearly beats staying put."""
    if len(rulings) < ENOUGH_DECISIONS:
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
