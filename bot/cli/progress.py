"""Progress on standard error, shown only on a terminal."""

import sys

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)


def spinner() -> Progress:
    return _display(SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn())


def bar() -> Progress:
    return _display(
        TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    )


def _display(*columns: ProgressColumn) -> Progress:
    return Progress(
        *columns,
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        # Lines for the same terminal go above the display; a pipe must keep its own.
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )
