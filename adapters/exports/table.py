"""CSV and TSV, which includes DiscordChatExporter's CSV."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from adapters.exports.columns import (
    SAMPLE_RECORDS,
    choose_text_column,
    to_entry,
)
from adapters.exports.entries import Entries, Unreadable
from adapters.exports.header import Header, split_line
from adapters.exports.limits import MAX_RECORD_CHARACTERS
from adapters.exports.text import Source, lines


def read_table(source: Source, header: Header, column: str | None) -> Entries:
    width = len(header.names)
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    with source.text() as stream:
        body = islice(enumerate(lines(stream), start=1), header.line, None)
        records = _records(body, header.separator, width)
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
    numbered: Iterable[tuple[int, str]], separator: str, width: int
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
            rows = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=width > 1)
            for cells in rows:
                if len(taken) > 1 and _are_rows([line for _, line in taken], separator, width):
                    raise csv.Error
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            if not line.count('"') % 2:
                yield number, split_line(line, separator)
            elif _are_rows([line], separator, width):
                yield number, line.rstrip("\r\n").split(separator, width - 1)
            else:
                yield number, None


def _are_rows(found: Sequence[str], separator: str, width: int) -> bool:
    """Whether each line is a whole row of a table that quotes nothing, and no part of one cell."""
    rows = [line.split(separator, width - 1) for line in found if line.strip()]
    return (
        width > 1
        and all(
            len(cells) == width
            # In a sentence, a space follows a comma.
            and not any(cell.startswith(" ") for cell in cells)
            and not any(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells[:-1])
            for cells in rows
        )
    )
