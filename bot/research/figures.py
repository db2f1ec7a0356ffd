"""Named figures, how they are printed, and the report that holds them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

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


def _padded(rows: str) -> str:
    """A template's table, which has a line for each row and " | " between its cells."""
    header, *body = (row.split(" | ") for row in rows.splitlines())
    return "\n".join(table(header, body)) + "\n"


def rendered(template: str, **values: object) -> list[str]:
    """The lines of a file in `templates`."""
    pages = Environment(
        loader=PackageLoader("bot.research"), undefined=StrictUndefined, trim_blocks=True
    )
    pages.filters["table"] = _padded
    pages.filters["written"] = lambda value, style: "-" if value is None else format(value, style)
    pages.globals.update(shown=shown, figure_table=figure_table)
    pages.globals.update(percent=partial(shown, style=PERCENT), number=partial(shown, style=NUMBER))
    return pages.get_template(template).render(values).splitlines()


@dataclass
class Report:
    record: dict[str, object]
    lines: list[str]

    def add_figures(self, figures: Sequence[Figure]) -> None:
        self.record["figures"] = {figure.name: asdict(figure.estimate) for figure in figures}
        self.lines += ["", *figure_table(figures)]
