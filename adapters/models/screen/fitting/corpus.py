"""Reads the public training files and the examples."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.cleaning import clean
from core.errors import InputError

BUNDLED_EXAMPLES = tuple(sorted((Path(__file__).parents[1] / "examples").glob("*.jsonl")))
EXAMPLES = "examples"
_HELD_OUT_ONE_IN = 5
_VOCABULARY_WORDS = 8000
_PLACEHOLDER = re.compile(r"\[(?:NAME|URL|RELIGION)\]")
_PLAIN_WORD = re.compile(r"(?<![\w#'\u2019])(?:[a-z]{2,}|a|i)\b")


@dataclass(frozen=True)
class Source:
    name: str
    political: bool
    rows: int
    # Whether a row's label may be overruled: the file says who wrote it, not what it is about.
    noisy: bool = False


SOURCES = (
    Source("congress_tweets", political=True, rows=4500, noisy=True),
    Source("ibm_argkp", political=True, rows=1000, noisy=True),
    Source("twinviews", political=True, rows=800),
    Source("quiz_9axes", political=True, rows=216),
    Source("quiz_politiscales", political=True, rows=117),
    Source("chat_reddit_goemotions", political=False, rows=6500, noisy=True),
    Source("chat_irc_ubuntu", political=False, rows=2200),
)


@dataclass(frozen=True)
class Row:
    text: str
    political: bool
    source: str
    held_out: bool


def read_source(folder: Path, source: Source) -> list[Row]:
    """The file's distinct texts, cleaned, in an order that is arbitrary but always the same."""
    texts = {_text(fields) for _, fields in _records(folder / f"{source.name}.jsonl")} - {""}
    ordered = sorted(texts, key=lambda text: (_checksum(text), text))
    return [_row(text, source.political, source.name) for text in ordered]


def read_examples(file: Path) -> list[Row]:
    rows = []
    for number, fields in _records(file):
        if not isinstance(fields.get("political"), bool):
            raise InputError(f'Line {number} of {file} needs "political": true or false.')
        if text := _text(fields):
            rows.append(_row(text, fields["political"], EXAMPLES))
    return rows


def common_words(rows: Iterable[Row]) -> tuple[str, ...]:
    counts = Counter(word for row in rows for word in _PLAIN_WORD.findall(row.text.lower()))
    return tuple(word for word, _ in counts.most_common(_VOCABULARY_WORDS))


def _row(text: str, political: bool, source: str) -> Row:
    return Row(text, political, source, held_out=_checksum(text) % _HELD_OUT_ONE_IN == 0)


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _text(fields: dict[str, Any]) -> str:
    # Only the chat files hold placeholders, so they would give the label away.
    return clean(_PLACEHOLDER.sub(" ", fields["text"]))


def _records(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        lines = file.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            raise InputError(f'Line {number} of {file} is not a JSON object with a "text".')
        yield number, fields
