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
REDDIT = "chat_reddit_goemotions"
SUPPORT_CHAT = "chat_irc_ubuntu"
FOLDS = 5
_VOCABULARY_WORDS = 8000
_PLACEHOLDER = re.compile(r"\[(?:NAME|URL|RELIGION)\]")
_PLAIN_WORD = re.compile(r"(?<![\w#'\u2019])(?:[a-z]{2,}|a|i)\b")


@dataclass(frozen=True)
class Source:
    name: str
    political: bool
    sample_size: int
    # Whether a row's label may be overruled: the file says who wrote it, not what it is about.
    noisy: bool = False


SOURCES = (
    Source("congress_tweets", political=True, sample_size=4500, noisy=True),
    Source("ibm_argkp", political=True, sample_size=1000, noisy=True),
    Source("twinviews", political=True, sample_size=800),
    Source("quiz_9axes", political=True, sample_size=216),
    Source("quiz_politiscales", political=True, sample_size=117),
    Source(REDDIT, political=False, sample_size=6500, noisy=True),
    Source(SUPPORT_CHAT, political=False, sample_size=2200),
)


@dataclass(frozen=True)
class Row:
    text: str
    political: bool
    source: str
    fold: int

    @property
    def share(self) -> float:
        """How often the row is drawn in training. Informal politics is scarce, so counts more."""
        if self.source == EXAMPLES:
            return 6.0
        return 3.0 if self.political and self.source == REDDIT else 1.0


def read_source(folder: Path, source: Source) -> list[Row]:
    """The file's distinct texts, cleaned, in an order that is arbitrary but always the same."""
    file = folder / f"{source.name}.jsonl"
    texts = {_text(fields) for _, fields in _records(file)} - {""}
    if not texts:
        raise InputError(f"{file} holds no text to fit on.")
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
    return Row(text, political, source, fold=_checksum(text) % FOLDS)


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
