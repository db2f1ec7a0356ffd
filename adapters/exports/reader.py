"""Opens a file, a folder or a zip as an export."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from adapters.exports.archives import read_folder, read_zip
from adapters.exports.columns import ColumnError
from adapters.exports.entries import BadRow, Entries, Entry, Row, tidy, to_rows
from adapters.exports.formats import check_size, read_file
from adapters.exports.text import Source
from adapters.exports.times import EitherOrder
from core.errors import InputError

log = logging.getLogger(__name__)

_TRIAL_ROWS = 1000


@dataclass(frozen=True)
class Export:
    """A file of messages. Each iteration streams it again from the start."""

    path: Path
    column: str | None
    day_first: bool | None

    @property
    def name(self) -> str:
        """Identifies it as a community by its location, since its contents change as it grows."""
        found = self.path.resolve()
        return f"{tidy(found.name)[:60]}-{hashlib.sha256(os.fsencode(found)).hexdigest()[:12]}"

    def __iter__(self) -> Iterator[Row | BadRow]:
        with _refusing(self.path):
            yield from to_rows(_entries(self.path, self.column), day_first=self.day_first)


def read_export(path: Path, *, column: str | None = None) -> Export:
    """Open a file or folder of messages, or raise `InputError` if it holds none."""
    with _refusing(path):
        export = Export(path, column, _has_day_first(_entries(path, column)))
        problem = None
        for entry in islice(to_rows(_entries(path, column), day_first=None), _TRIAL_ROWS):
            if isinstance(entry, Row):
                return export
            problem = problem or entry.problem
        raise InputError(f"no readable messages ({problem})" if problem else "it has no messages")


def _has_day_first(entries: Entries) -> bool | None:
    """Settle how dates such as 01/02/2024 are meant, by the first that has only one reading."""
    unsettled = None
    for position, entry in enumerate(entries):
        time = entry.sent_at if isinstance(entry, Entry) else None
        if isinstance(time, EitherOrder) and any(time):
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


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except ColumnError as error:
        raise ColumnError(f"Cannot scan {str(path)!r}: {error}.", error.names) from None
    except (OSError, InputError) as error:
        reason = error.strerror or "cannot be read" if isinstance(error, OSError) else error
        raise InputError(f"Cannot scan {str(path)!r}: {reason}.") from None
