"""Recognises a file's format and opens it as an export."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from adapters.exports.entries import Entries, tidy, to_rows
from adapters.exports.json_files import LINES_SUFFIXES, read_json
from adapters.exports.rows import BadRow, Export, Row
from adapters.exports.slack_archive import read_folder, read_zip
from adapters.exports.table import find_header, read_table
from adapters.exports.text import open_text, read_plain_text
from core.errors import InputError

_HEAD_CHARACTERS = 2**16
_TRIAL_ROWS = 1000
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{\s*"|\[\s*"[^\n]*"\s*[,\]])')
_DOCUMENT_START = re.compile(r"\s*(%PDF|\{\\rtf|<!doctype|<html|<\?xml)", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".log", ".md")
_FORMATS = "use a Slack export, or a JSON, JSON Lines, CSV, TSV or .txt file"


def read_export(path: Path, *, column: str | None = None) -> Export:
    """Open a file or folder of messages, or raise `InputError` if it holds none."""

    def read() -> Iterator[Row | BadRow]:
        try:
            yield from to_rows(_entries(path, column))
        except OSError as error:
            raise _refusal(path, error.strerror or "cannot be read") from None
        except InputError as error:
            raise _refusal(path, str(error)) from None

    problem = None
    for row in islice(read(), _TRIAL_ROWS):
        if isinstance(row, Row):
            return Export(_name(path), read)
        problem = problem or row.problem
    raise _refusal(path, f"no readable messages ({problem})" if problem else "it has no messages")


def _entries(path: Path, column: str | None) -> Entries:
    if path.is_dir():
        return read_folder(path)
    if path.exists() and not path.is_file():
        raise InputError("not a regular file: save the messages to one first")
    with path.open("rb") as raw:
        if raw.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            return read_zip(path)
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


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(f"Cannot scan {str(path)!r}: {reason}.")
