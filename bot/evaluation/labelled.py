"""The screen and the calculator against whatever labels a file has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bot.evaluation.figures import NUMBER, Figure
from bot.evaluation.items import Item
from core.compass import Score
from core.evaluation.directions import sign_accuracy
from core.evaluation.estimates import auc, mean, proportion

_SIDES = {"left": ("l", "left"), "right": ("r", "right")}


@dataclass(frozen=True)
class Checked:
    item: Item
    score: Score
    passes_screen: bool
    is_flagged: bool


def check_labels(rows: Sequence[Checked]) -> list[Figure]:
    """Only the figures that the labels allow."""
    return [figure for figure in _figures(rows) if figure.estimate.value is not None]


def _figures(rows: Sequence[Checked]) -> Iterator[Figure]:
    def having(label: str, *values: object) -> list[Checked]:
        return [row for row in rows if row.item.labels.get(label) in values]

    def signs(label: str, coordinate: Callable[[Score], float]) -> list[tuple[float, float]]:
        return [(sign, coordinate(row.score)) for sign in (1, -1) for row in having(label, sign)]

    flagged = [row for row in rows if row.is_flagged]
    yield from _rates("All", rows)
    yield Figure(
        "Would-be flags that the screen keeps", proportion(row.passes_screen for row in flagged)
    )
    yield from _rates("Political", having("political", True))
    yield from _rates("Not political", having("political", False))

    partisan = having("bias", "partisan") or having("flag", True)
    neutral = having("bias", "neutral") or having("flag", False)
    yield from _rates("Partisan", partisan)
    yield from _rates("Neutral", neutral)
    high, low = ([row.score.magnitude for row in group] for group in (partisan, neutral))
    yield Figure("Partisan against neutral, AUC", auc(high, low), ".3f")

    sides = []
    for sign, (side, spellings) in zip((-1, 1), _SIDES.items(), strict=True):
        group = having("side", *spellings)
        sides += [(float(sign), row.score.position.x) for row in group]
        yield from _rates(side.title(), group)
    yield Figure("Right sign on x", sign_accuracy(signs("x_sign", lambda s: s.position.x) or sides))
    yield Figure("Right sign on y", sign_accuracy(signs("y_sign", lambda s: s.position.y)))


def _rates(group: str, rows: Sequence[Checked]) -> Iterator[Figure]:
    yield Figure(f"{group}: passing the screen", proportion(row.passes_screen for row in rows))
    yield Figure(f"{group}: flagged by the calculator", proportion(row.is_flagged for row in rows))
    yield Figure(
        f"{group}: magnitude", mean((row.score.magnitude for row in rows), least=0.0), NUMBER
    )
