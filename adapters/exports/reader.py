"""Opens a file, a folder or a zip as an export."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from adapters.exports.archives import read_folder, read_zip
from adapters.exports.entries import Entries, Entry, tidy, to_rows
from adapters.exports.formats import check_size, read_file
from adapters.exports.rows import BadRow, Export, Row
from adapters.exports.text import Source
from adapters.exports.times import UNREADABLE, EitherOrder
from core.errors import InputError

log = logging.getLogger(__name__)

_TRIAL_ROWS = 1000


def read_export(path: Path, *, column: str | None = None) -> Export:
    """Open a file or folder of messages, or raise `InputError` if it holds none."""
    with _refusing(path):
        day_first = _has_day_first(_entries(path, column))

    def read() -> Iterator[Row | BadRow]:
        with _refusing(path):
            yield from to_rows(_entries(path, column), day_first=day_first)

    problem = None
    for row in islice(read(), _TRIAL_ROWS):
        if isinstance(row, Row):
            return Export(_name(path), read)
        problem = problem or row.problem
    raise _refusal(path, f"no readable messages ({problem})" if problem else "it has no messages")


def _has_day_first(entries: Entries) -> bool | None:
    """Settle how dates such as 01/02/2024 are meant, by the first that has only one reading."""
    unsettled = None
    for position, entry in enumerate(entries):
        if (
            isinstance(entry, Entry)
            and isinstance(time := entry.sent_at, EitherOrder)
            and time != UNREADABLE
        ):
            if not (time.day_first and time.month_first):
                return time.month_first is None
            if time.day_first != time.month_first:
                unsettled = unsettled or entry.place
        elif position >= _TRIAL_ROWS and not unsettled:
            break
    if unsettled:
        log.warning(
            "The date at %s, and any like it, may have the day or the month first, so it counts "
            "as today. Write dates as 2025-01-31 to have them read.",
            unsettled,
        )
    return None


def _entries(path: Path, column: str | None) -> Entries:
    if path.is_dir():
        return read_folder(path, column)
    if path.exists() and not path.is_file():
        raise InputError("not a regular file: save the messages to one first")
    with path.open("rb") as raw:
        if raw.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            return read_zip(path, column)
    source = Source.on_disk(path)
    check_size([source])
    return read_file(source, column)


def _name(path: Path) -> str:
    # Made from the location, because the contents change as a file grows.
    location = path.resolve()
    return f"{tidy(location.name)[:60]}-{hashlib.sha256(os.fsencode(location)).hexdigest()[:12]}"


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(path, error.strerror or "cannot be read") from None
    except InputError as error:
        raise _refusal(path, str(error)) from None


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(f"Cannot scan {str(path)!r}: {reason}.")
