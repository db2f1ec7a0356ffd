"""Named figures, and how they are printed."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.evaluation.estimates import Estimate

PERCENT = ".1%"
NUMBER = ".2f"


@dataclass(frozen=True)
class Figure:
    name: str
    estimate: Estimate
    style: str = PERCENT
    note: str = ""


def shown(estimate: Estimate, style: str) -> str:
    if estimate.value is None:
        return "-"
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:{style}}"
    return f"{estimate.value:{style}} [{estimate.low:{style}}, {estimate.high:{style}}]"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Markdown, padded so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return ["| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines]


def figure_table(figures: Sequence[Figure]) -> list[str]:
    columns = 4 if any(figure.note for figure in figures) else 3
    rows = [(f.name, shown(f.estimate, f.style), str(f.estimate.n), f.note) for f in figures]
    header = ("Measure", "Value [95% interval]", "n", "Note")
    return table(header[:columns], [row[:columns] for row in rows])
