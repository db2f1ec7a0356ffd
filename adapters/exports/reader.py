"""Recognises a file's format and opens it as an export."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from adapters.exports.entries import Entries, Entry, tidy, to_rows
from adapters.exports.header import find_header
from adapters.exports.json_files import LINES_SUFFIXES, read_json
from adapters.exports.limits import MAX_UNPACKED_BYTES
from adapters.exports.rows import BadRow, Export, Row
from adapters.exports.slack_archive import read_folder, read_zip
from adapters.exports.table import read_table
from adapters.exports.text import open_text, read_plain_text
from adapters.exports.times import EitherOrder
from core.errors import InputError

log = logging.getLogger(__name__)

_HEAD_CHARACTERS = 2**16
_TRIAL_ROWS = 1000
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{\s*"|\[\s*"[^\n]*"\s*[,\]])')
_DOCUMENT_START = re.compile(r"\s*(%PDF|\{\\rtf|<!doctype|<html|<\?xml)", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".log", ".md")
_FORMATS = "use a Slack export, or a JSON, JSON Lines, CSV, TSV or .txt file"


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
        if isinstance(entry, Entry) and isinstance(time := entry.sent_at, EitherOrder):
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
        return read_folder(path)
    if path.exists() and not path.is_file():
        raise InputError("not a regular file: save the messages to one first")
    with path.open("rb") as raw:
        if raw.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            return read_zip(path)
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise InputError(f"it is over {MAX_UNPACKED_BYTES // 2**30} GiB: split it")
    with open_text(path) as stream:
        head = stream.read(_HEAD_CHARACTERS)
    if not head.strip():
        raise InputError("the file is empty")
    if len(_NOT_TEXT.findall(head)) > 1 + len(head) // 20 or _DOCUMENT_START.match(head):
        raise InputError(f"not a file of messages: {_FORMATS}")
    return _text_entries(path, head, column)


def _text_entries(path: Path, head: str, column: str | None) -> Entries:
    suffix = path.suffix.lower()
    if suffix in (".json", *LINES_SUFFIXES) or _JSON_START.match(head):
        return read_json(path, head, column)
    header = find_header(head, column)
    # A spreadsheet saves "Unicode text" as a .txt file with tabs.
    is_table = header.is_unmistakable and (header.known > 1 or header.separator == "\t")
    if suffix in (".csv", ".tsv") or column is not None or is_table:
        return read_table(path, header, column)
    if suffix in _TEXT_SUFFIXES:
        return read_plain_text(path)
    raise InputError(f"unrecognised format: {_FORMATS}")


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
