"""Streams the values in JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple, TextIO

import ijson  # type: ignore[import-untyped]

from adapters.exports.entries import BadRow
from adapters.exports.text import MAX_RECORD_CHARACTERS, lines

MAX_JSON_DEPTH = 100
_CHUNK_CHARACTERS = 2**16
# The second half of an emoji without its first, which would stop the parser.
_LONE_SURROGATE = re.compile(r"\\u(?<=.{5}[^\\]\\u)(?<!\\ud[89ab]..\\u)d[c-f]..", re.IGNORECASE)
# Python writes these for an empty cell, though JSON has no such values. Only a key ends in `x":`.
_NOT_A_NUMBER = re.compile(r'":(?<=\w":) ?(?:NaN|-?Infinity)\b')
_LONGEST_REPAIR = 32
_PARSE_ERRORS = (ijson.JSONError, ValueError, ArithmeticError)
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class Item(NamedTuple):
    place: str
    value: object


Items = Iterator[Item | BadRow]


class _LimitError(ValueError):
    pass


class _Feed:
    """Gives the parser a line at a time, since it does not count lines itself."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._newlines = 0
        self.line = 1
        self.characters_in_item = 0

    def read(self, size: int) -> bytes:
        chunk = self._stream.readline(size)
        if chunk:
            chunk += self._up_to_a_break(chunk)
            self.line = self._newlines + 1
        self._newlines += chunk.endswith("\n")
        self.characters_in_item += len(chunk)
        if self.characters_in_item > MAX_RECORD_CHARACTERS:
            raise _LimitError(f"a record is over {MAX_RECORD_CHARACTERS:,} characters")
        return _NOT_A_NUMBER.sub('":null', _LONE_SURROGATE.sub("?", chunk)).encode()

    def _up_to_a_break(self, chunk: str) -> str:
        """What follows, so that a long line is not cut in the middle of something to repair."""
        rest, last = "", chunk[-1]
        while last not in ",\n" and len(rest) < _LONGEST_REPAIR:
            rest += (last := self._stream.read(1))
        return rest

    def events(self) -> Any:
        return ijson.parse(self._shallow_events())

    def _shallow_events(self) -> Iterator[tuple[str, object]]:
        depth = 0
        for event in ijson.basic_parse(
            self, buf_size=_CHUNK_CHARACTERS, multiple_values=True, allow_comments=True
        ):
            depth += _DEPTH_CHANGE.get(event[0], 0)
            if depth > MAX_JSON_DEPTH:
                raise _LimitError(f"the JSON is nested over {MAX_JSON_DEPTH} deep")
            yield event


def document_items(stream: TextIO, prefix: str) -> Items:
    """Yield the values at an ijson prefix, each placed at the line where it ends."""
    feed = _Feed(stream)
    try:
        for value in ijson.items(feed.events(), prefix):
            feed.characters_in_item = 0
            yield Item(f"line {feed.line}", value)
    except _PARSE_ERRORS as error:
        # The parser's own message quotes the text.
        reason = str(error) if isinstance(error, _LimitError) else "the JSON is broken or cut off"
        yield BadRow(f"line {feed.line}", f"{reason}, so the rest of it was not read")


def line_items(stream: TextIO) -> Items:
    for number, line in enumerate(lines(stream), start=1):
        if line.strip():
            place = f"line {number}"
            try:
                value = json.loads(line.strip().rstrip(","), parse_float=Decimal, strict=False)
            except (*_PARSE_ERRORS, RecursionError):
                yield BadRow(place, "not valid JSON")
            else:
                yield Item(place, value)


def opening(stream: TextIO, keys: tuple[str, ...] = ()) -> tuple[str | None, dict[str, object]]:
    """Which of the keys holds a list in the document's top object, and the values before it."""
    values: dict[str, object] = {}
    with suppress(*_PARSE_ERRORS):
        for prefix, event, value in _Feed(stream).events():
            if event == "start_array" and prefix.lower() in keys:
                return str(prefix), values
            if event in ("start_array", "end_map") and not prefix:
                break
            if event in ("string", "number"):
                values[prefix] = value
    return None, values


def values_beside(stream: TextIO, list_key: str) -> dict[str, object]:
    """The values before and after that list. It takes a reading of the whole document."""
    values: dict[str, object] = {}
    feed = _Feed(stream)
    with suppress(*_PARSE_ERRORS):
        for prefix, event, value in feed.events():
            if prefix.startswith(f"{list_key}."):
                feed.characters_in_item = 0
            elif event in ("string", "number"):
                values[prefix] = value
    return values
