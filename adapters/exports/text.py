"""Bytes as lines of text, and the plain text format."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

import chardet

from adapters.exports.entries import Entries, Entry

# One line, table cell or JSON message with all its metadata.
MAX_RECORD_CHARACTERS = 10_000_000
_HEAD_CHARACTERS = 2**16
_SAMPLE_BYTES = 2**20
# With every code page on offer, a few accents in English text are often misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030"),
)
# Western text has no run of such bytes, unless it repeats one sign.
_ANOTHER_SCRIPT = re.compile(rb"(?:([\x80-\xff])(?!\1)){4}")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]")
# The line above or below data that was copied from a chat or a README.
FENCE = re.compile(r"^```(?:\w*json\w?|[ct]sv|te?xt)? *$", re.MULTILINE)
COMMENT_LINE = re.compile(r"^[ \t]*/[/*].*", re.MULTILINE)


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
            return FENCE.sub("", stream.read(_HEAD_CHARACTERS))


def decode(stream: IO[bytes]) -> TextIO:
    sample = _telling_part(stream.read(_SAMPLE_BYTES))
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    # What follows a sample of plain ASCII need not be.
    encoding = (found["encoding"] or "ascii").replace("ascii", "utf-8")
    if not encoding.lower().startswith("utf"):
        _warn_once(encoding)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")


def _telling_part(sample: bytes) -> bytes:
    """A detector rules out UTF-8 for one damaged byte, and overlooks a script amid English."""
    if b"\0" in sample:  # UTF-16 or UTF-32, which must stay whole.
        return sample
    beyond_ascii = re.sub(r"[\0-\x7f]+", "", sample.decode(errors="replace"))
    if 2 * beyond_ascii.count("\ufffd") <= len(beyond_ascii):
        return sample.decode(errors="ignore").encode()
    return b"".join(filter(_ANOTHER_SCRIPT.search, sample.splitlines(keepends=True))) or sample


@cache
def _warn_once(encoding: str) -> None:
    logging.getLogger(__name__).warning("A file is not valid UTF-8, and is read as %s.", encoding)


def is_binary(text: str) -> bool:
    return len(_NOT_TEXT.findall(text)) > 1 + len(text) // 20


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
