"""Streams the values in JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple, TextIO

import ijson  # type: ignore[import-untyped]

from adapters.exports.entries import BadRow
from adapters.exports.text import FENCE, MAX_RECORD_CHARACTERS, lines

MAX_JSON_DEPTH = 100
_CHUNK_CHARACTERS = 2**16
# The second half of an emoji without its first, which would stop the parser.
_LONE_SURROGATE = re.compile(r"\\u(?<=.{5}[^\\]\\u)(?<!\\ud[89ab]..\\u)d[c-f]..", re.IGNORECASE)
# Python writes these for an empty cell, though JSON has no such values. Only a key ends in `x":`.
_NOT_A_NUMBER = re.compile(r'":(?<=\w":) ?(?:NaN|-?Infinity)\b')
_LONGEST_REPAIR = 32
# A string, which is kept, or else a code fence, a comment or a trailing comma.
_BY_HAND = re.compile(rf'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|{FENCE.pattern}|(?<!:)//.*|,(?=\s*[\]}}])')
_PARSE_ERRORS = (ijson.JSONError, ValueError, ArithmeticError)
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class Item(NamedTuple):
    place: str
    value: object
    # Which of the document's lists it is in, counted from 0.
    list_number: int = 0


Items = Iterator[Item | BadRow]


class _LimitError(ValueError):
    pass


def _strict(line: str) -> str:
    return "".join(filter(None, _BY_HAND.split(line))).strip()


class _Feed:
    """Gives the parser a line at a time, since it does not count lines itself."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._newlines = 0
        self._is_mid_line, self._comma = False, ""
        self.line = 1
        self.characters_in_item = 0

    def read(self, size: int) -> bytes:
        chunk = self._stream.readline(size)
        is_whole_line = not self._is_mid_line and 0 < len(chunk) < size
        if chunk:
            chunk += self._up_to_a_break(chunk)
            self.line = self._newlines + 1
            self._is_mid_line = not chunk.endswith("\n")
            self._newlines += not self._is_mid_line
        self.characters_in_item += len(chunk)
        if self.characters_in_item > MAX_RECORD_CHARACTERS:
            raise _LimitError(f"a record is over {MAX_RECORD_CHARACTERS:,} characters")
        chunk, self._comma = self._comma + chunk, ""
        if is_whole_line:  # Only a program writes longer ones.
            line = _strict(chunk)
            # Whether a last comma is a trailing one shows on a later line.
            chunk, self._comma = line.removesuffix(",") + "\n", "," * line.endswith(",")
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


def document_items(stream: TextIO, *prefixes: str) -> Items:
    """Yield the values at these ijson prefixes, each placed at the line where it ends."""
    feed, list_number = _Feed(stream), -1

    def marked() -> Iterator[tuple[str, str, object]]:
        nonlocal list_number
        for prefix, event, value in feed.events():
            list_number += event == "start_array" and f"{prefix}.item" in prefixes
            yield "item" if prefix in prefixes else "", event, value

    try:
        for value in ijson.items(marked(), "item"):
            feed.characters_in_item = 0
            yield Item(f"line {feed.line}", value, max(list_number, 0))
    except _PARSE_ERRORS as error:
        # The parser's own message quotes the text.
        reason = str(error) if isinstance(error, _LimitError) else "the JSON is broken or cut off"
        yield BadRow(f"line {feed.line}", f"{reason}, so the rest of it was not read")


def line_items(stream: TextIO) -> Items:
    for number, line in enumerate(lines(stream), start=1):
        if written := _strict(line.strip()):
            place = f"line {number}"
            try:
                value = json.loads(written.rstrip(","), parse_float=Decimal, strict=False)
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


def values_beside(stream: TextIO, *lists: str) -> Iterator[Mapping[str, object]]:
    """For each list at these prefixes, the values before and after it in the same object."""
    holders = {path.rpartition(".")[0]: path for path in lists}
    feed, holder, has_list = _Feed(stream), "", False
    values: dict[str, object] = {}
    with suppress(*_PARSE_ERRORS):
        for prefix, event, value in feed.events():
            if prefix.startswith(lists):
                feed.characters_in_item, has_list = 0, has_list or event == "start_array"
            elif event in ("string", "number"):
                values[prefix.removeprefix(f"{holder}.")] = value
            elif prefix in holders and event == "start_map":
                holder, values = prefix, {}
            elif prefix in holders and event == "end_map" and has_list:
                has_list = False
                yield values
    yield values
