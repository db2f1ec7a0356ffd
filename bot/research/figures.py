"""Named figures, how they are printed, and the report that holds them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from core.evaluation.estimates import Estimate
from core.files import write_whole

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


@dataclass
class Report:
    record: dict[str, object]
    lines: list[str] = field(default_factory=list)
    failures: int = 0

    def add_figures(self, figures: Sequence[Figure]) -> None:
        self.record["figures"] = {figure.name: asdict(figure.estimate) for figure in figures}
        self.lines += ["", *figure_table(figures)]

    def save(self, out: Path) -> None:
        write_whole((out / "report.json"), json.dumps(self.record, indent=2) + "\n")
        write_whole((out / "report.md"), "\n".join(self.lines) + "\n")
