"""Bytes as lines of text, and the plain text format."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TextIO

import charset_normalizer

from adapters.exports.entries import Entries, Entry
from adapters.exports.limits import MAX_RECORD_CHARACTERS

_SAMPLE_BYTES = 2**20
# With every code page on offer, a few accents in English text are often misread.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def open_text(path: Path) -> TextIO:
    return decode(path.open("rb"))


def decode(stream: IO[bytes]) -> TextIO:
    encoding = _encoding(stream.read(_SAMPLE_BYTES))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")


def lines(stream: TextIO) -> Iterator[str]:
    """Yield each line, cut short if it is past the limit."""
    while line := stream.readline(MAX_RECORD_CHARACTERS):
        rest = line
        while len(rest) == MAX_RECORD_CHARACTERS and not rest.endswith("\n"):
            rest = stream.readline(MAX_RECORD_CHARACTERS)
        # Joined files have a byte-order mark in the middle, and DOS ends a file with Ctrl-Z.
        yield line.strip("\ufeff\x1a")


def read_plain_text(path: Path) -> Entries:
    with open_text(path) as stream:
        for number, line in enumerate(lines(stream), start=1):
            if line.strip():
                yield Entry(f"line {number}", line.strip())


def _encoding(sample: bytes) -> str:
    # Chat is too messy for detection to trust real UTF-8, which may also have a damaged byte.
    beyond_ascii = re.sub(r"[\x01-\x7f]+", "", sample.decode(errors="replace"))
    if 4 * (beyond_ascii.count("\ufffd") + beyond_ascii.count("\0")) <= len(beyond_ascii):
        return "utf-8-sig"
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=0.5).best()
    return match.encoding if match else "utf-8-sig"
