"""What an evaluation found, for programs and for people."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bot.evaluation.figures import Figure, figure_table


@dataclass
class Report:
    record: dict[str, object]
    lines: list[str] = field(default_factory=list)
    failures: int = 0

    def add_figures(self, figures: Sequence[Figure]) -> None:
        self.record["figures"] = {figure.name: asdict(figure.estimate) for figure in figures}
        self.lines += ["", *figure_table(figures)]

    def save(self, out: Path) -> None:
        (out / "report.json").write_text(json.dumps(self.record, indent=2) + "\n", encoding="utf-8")
        (out / "report.md").write_text("\n".join(self.lines) + "\n", encoding="utf-8")
