"""Writing to the terminal. Members' and models' words never become markup or escapes."""

import io
import json
import logging
import re
import shutil
import sys
import textwrap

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

from bot.logs import logs_are_json
from core.errors import PolquadError

# Control characters, and those that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LABEL_WIDTH = 11
_WIDEST_LINE = 100


class ClosedPipeError(Exception):
    """Whatever was reading standard output has gone."""


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def labelled(label: str, text: str) -> str:
    """A wrapped paragraph beside its label. Indented, the text cannot pose as a line of ours."""
    lead = f"  {label}".ljust(_LABEL_WIDTH - 1) + " "
    width = max(40, min(shutil.get_terminal_size().columns, _WIDEST_LINE))
    return textwrap.fill(
        one_line(text), width, initial_indent=lead, subsequent_indent=" " * _LABEL_WIDTH
    )


def write(*lines: str) -> None:
    try:
        print(*map(printable, lines), sep="\n", flush=True)
    except BrokenPipeError:
        raise ClosedPipeError from None
    except OSError as error:
        raise PolquadError(f"Cannot write the output: {error.strerror}.") from None


def write_json(value: object) -> None:
    # Escaping all that is not ASCII keeps the text exact and the terminal safe.
    write(json.dumps(value).replace("\x7f", "\\u007f"))


def remark(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    if logs_are_json():
        logging.getLogger(__name__).error("%s", problem)
    else:
        remark(f"polquad: {problem}")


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
