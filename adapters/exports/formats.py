"""Recognises one file's format, and hands it to that format's reader."""

import re
from collections.abc import Iterable

from adapters.exports.entries import Entries
from adapters.exports.json_files import LINES_SUFFIXES, read_json
from adapters.exports.table import find_header, read_table
from adapters.exports.text import COMMENT_LINE, Source, is_binary, read_plain_text
from adapters.exports.transcripts import is_transcript, read_transcript
from core.errors import InputError

MAX_UNPACKED_BYTES = 20 * 2**30
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{\s*"|\[\s*"[^\n]*"\s*[,\]])')
_DOCUMENT_START = re.compile(r"\s*(%PDF|\{\\rtf|<!doctype|<html|<\?xml)", re.IGNORECASE)
_TEXT_SUFFIXES = ("", ".txt", ".text", ".log", ".md")
_FORMATS = "use a Slack export, or a JSON, JSON Lines, CSV, TSV or .txt file"


def check_size(files: Iterable[Source]) -> None:
    if sum(file.size for file in files) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to over {MAX_UNPACKED_BYTES // 2**30} GiB: export a shorter period"
        )


def read_file(source: Source, column: str | None) -> Entries:
    head, suffix = source.head(), source.name.suffix.lower()
    if not head.strip():
        raise InputError("the file is empty")
    if is_binary(head) or _DOCUMENT_START.match(head):
        raise InputError(f"not a file of messages: {_FORMATS}")
    uncommented = COMMENT_LINE.sub("", head)
    if suffix in (".json", *LINES_SUFFIXES) or _JSON_START.match(uncommented):
        return read_json(source, uncommented, column)
    if is_transcript(head):
        return read_transcript(source, head)
    header = find_header(head, column)
    # A spreadsheet saves "Unicode text" as a .txt file with tabs.
    is_table = header.is_unmistakable and (header.known > 1 or header.separator == "\t")
    if suffix in (".csv", ".tsv") or column is not None or is_table:
        return read_table(source, header, column)
    if suffix in _TEXT_SUFFIXES:
        return read_plain_text(source)
    raise InputError(f"unrecognised format: {_FORMATS}")
