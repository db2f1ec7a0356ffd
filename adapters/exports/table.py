"""CSV and TSV, which includes DiscordChatExporter's CSV."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from adapters.exports.columns import (
    SAMPLE_RECORDS,
    choose_text_column,
    count_known,
    names_text,
    to_entry,
)
from adapters.exports.entries import Entries, Unreadable
from adapters.exports.limits import MAX_RECORD_CHARACTERS
from adapters.exports.text import lines, open_text

_SEPARATORS = ",;\t|"
_HEADER_SEARCH_LINES = 30


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]
    known: int
    names_text: bool

    @property
    def is_unmistakable(self) -> bool:
        return self.names_text and 2 * self.known >= len(self.names) > 1


def find_header(head: str, column: str | None) -> Header:
    """Pick the line and separator that give the most known names, or else the most names."""
    headers = []
    for number, line in enumerate(head.split("\n")[:_HEADER_SEARCH_LINES], start=1):
        for separator in _SEPARATORS:
            names = [name.strip() for name in _split(line, separator)]
            known = count_known(names, column)
            headers.append(Header(number, separator, names, known, names_text(names, column)))
    # One known name, such as "user", may just be a value.
    if likely := [header for header in headers if header.names_text or header.known > 1]:
        return max(likely, key=lambda header: header.known)
    filled = [header for header in headers if any(header.names)] or headers
    first_line = [header for header in filled if header.line == filled[0].line]
    return max(first_line, key=lambda header: len(header.names))


def read_table(path: Path, header: Header, column: str | None) -> Entries:
    width = len(header.names)
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    with open_text(path) as stream:
        body = islice(enumerate(lines(stream), start=1), header.line, None)
        records = _records(body, header.separator, pad=width > 1)
        sample = list(islice(records, SAMPLE_RECORDS))
        named = [dict(zip(header.names, cells or (), strict=False)) for _, cells in sample]
        text_column = choose_text_column(header.names, named, column)
        for number, cells in chain(sample, records):
            place = f"line {number}"
            if cells is None:
                yield Unreadable(place, "a quote is not closed")
            elif not "".join(cells).strip() or [cell.strip() for cell in cells] == header.names:
                continue
            elif width == 1:
                yield to_entry(place, {text_column: header.separator.join(cells)}, text_column)
            elif "".join(cells[width:]).strip():
                yield Unreadable(place, f"{len(cells)} cells under {width} column names")
            else:
                yield to_entry(place, dict(zip(header.names, cells, strict=False)), text_column)


def _records(
    numbered: Iterable[tuple[int, str]], separator: str, *, pad: bool
) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each record's first line and cells. A stray quote costs only its own line."""
    source = iter(numbered)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=pad):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            yield number, None if line.count('"') % 2 else _split(line, separator)


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    return line.split(separator)
