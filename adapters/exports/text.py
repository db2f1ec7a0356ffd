"""Bytes as lines of text, and the plain text format."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

import charset_normalizer

from adapters.exports.entries import Entries, Entry
from adapters.exports.limits import MAX_RECORD_CHARACTERS

_HEAD_CHARACTERS = 2**16
_SAMPLE_BYTES = 2**20
# With every code page on offer, a few accents in English text are often misread.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


@dataclass(frozen=True)
class Source:
    """A file, on the disk or in a zip."""

    name: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def on_disk(cls, file: Path, name: PurePosixPath | None = None) -> "Source":
        return cls(name or PurePosixPath(file.name), file.stat().st_size, lambda: file.open("rb"))

    def text(self) -> TextIO:
        return decode(self.open())

    def head(self) -> str:
        with self.text() as stream:
            return stream.read(_HEAD_CHARACTERS)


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


def read_plain_text(source: Source) -> Entries:
    with source.text() as stream:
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
