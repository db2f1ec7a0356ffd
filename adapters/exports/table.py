"""CSV and TSV, which includes DiscordChatExporter's CSV."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from adapters.exports.columns import (
    SAMPLE_RECORDS,
    choose_text_column,
    to_entry,
)
from adapters.exports.entries import Entries, Unreadable
from adapters.exports.header import Header, split_line
from adapters.exports.limits import MAX_RECORD_CHARACTERS
from adapters.exports.text import lines, open_text


def read_table(path: Path, header: Header, column: str | None) -> Entries:
    width = len(header.names)
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    with open_text(path) as stream:
        body = islice(enumerate(lines(stream), start=1), header.line, None)
        records = _records(body, header.separator, pad=width > 1)
        if width == 1:  # One column needs no quotes around a separator.
            records = ((line, cells and [header.separator.join(cells)]) for line, cells in records)
        sample = list(islice(records, SAMPLE_RECORDS))
        named = [dict(zip(header.names, cells or (), strict=False)) for _, cells in sample]
        text_column = choose_text_column(header.names, named, column)
        for number, cells in chain(sample, records):
            place = f"line {number}"
            if cells is None:
                yield Unreadable(place, "a quote is not closed")
            elif not "".join(cells).strip() or [cell.strip() for cell in cells] == header.names:
                continue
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
            yield number, None if line.count('"') % 2 else split_line(line, separator)
