"""CSV and TSV, whose header may come after a title."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from adapters.exports import columns
from adapters.exports.entries import BadRow, Entries
from adapters.exports.text import FENCE, MAX_RECORD_CHARACTERS, Source, lines

_SEPARATORS = ",;\t|"
_SEARCH_LINES = 30
# Nobody posts these, so above a single column they are its name.
_NAME_OF_TEXT = re.compile(
    r"(?:utterance|statement|sentence|text|post|comment|tweet|line|quote|review|response"
    r"|input|transcript|column ?\d)s?|[a-z]+(?:_[a-z\d]+)+",
    re.IGNORECASE,
)


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    known: int
    names_text: bool

    @property
    def is_unmistakable(self) -> bool:
        return self.names_text and 2 * self.known >= len(self.names) > 1

    @property
    def width(self) -> int:
        """Without the empty cells that a spreadsheet pads a title with."""
        return max((place for place, name in enumerate(self.names, start=1) if name), default=0)


def find_header(head: str, column: str | None) -> Header:
    """Pick the line and separator that give the most known names, or else go by the shape.

    One column under no known name has no header: better to score a name than to lose a post.
    """
    lines = head.split("\n")[:_SEARCH_LINES]
    headers = []
    for number, line in enumerate(lines, start=1):
        for separator in _SEPARATORS:
            names = [name.strip() for name in _split(line, separator)]
            known = columns.count_known(names, column)
            headers.append(
                Header(number, separator, names, known, columns.names_text(names, column))
            )
    # One known name, such as "user" or "message", may just be a value.
    likely = [h for h in headers if h.known > 1 or (h.names_text and not _recurs(h, headers))]
    if likely:
        return max(likely, key=lambda header: header.known)
    filled = [header for header in headers if header.width] or headers
    first_line = [header for header in filled if header.line == filled[0].line]
    widest = max(first_line, key=lambda header: len(header.names))
    is_one_column = len(widest.names) == 1 or f"{widest.separator} " in lines[widest.line - 1]
    is_bare = is_one_column and column is None and not _NAME_OF_TEXT.fullmatch(widest.names[0])
    bare = Header(0, ",", ["text"], 0, False) if is_bare else widest
    return _top_of_grid(filled, lines) or bare


def _recurs(header: Header, others: Sequence[Header]) -> bool:
    """Whether the cell that names the text is in the same column of a different row too."""
    return any(
        name == other_name and columns.names_text([name], None)
        for other in others
        if other.separator == header.separator and other.names != header.names
        for name, other_name in zip(header.names, other.names, strict=False)
    )


def _top_of_grid(filled: Sequence[Header], lines: Sequence[str]) -> Header | None:
    """The first line that is as wide as most of them."""
    shapes = Counter((row.separator, row.width) for row in filled if row.width > 1)
    if not shapes:
        return None
    (separator, width), count = shapes.most_common(1)[0]
    rows = [row for row in filled if row.separator == separator]
    top = next(row for row in rows if row.width >= width)
    rows = [row for row in rows if row.line >= top.line]
    is_sentence = f"{separator} " in lines[top.line - 1] and not _is_padded_table(rows)
    is_grid = count > 1 and 2 * count > len(rows)
    return top if is_grid and not is_sentence else None


def _is_padded_table(rows: Sequence[Header]) -> bool:
    """Sentences are not three or more short names, over lines with just as many commas."""
    names = rows[0].names
    return (
        min(len(names), len(rows)) > 2
        and all(len(name.split()) <= 2 for name in names)
        and all(len(row.names) == len(names) for row in rows)
    )


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    return line.split(separator)


def read_table(source: Source, header: Header, column: str | None) -> Entries:
    names, width = header.names, len(header.names)
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    with source.text() as stream:
        body = islice(enumerate(lines(stream), start=1), header.line, None)
        records = _records(body, header.separator, width)
        if width == 1:  # One column needs no quotes around a separator.
            records = ((line, cells and [header.separator.join(cells)]) for line, cells in records)
        sample = list(islice(records, columns.SAMPLE_RECORDS))
        named = [dict(zip(names, cells or (), strict=False)) for _, cells in sample]
        text_columns = columns.choose_text_columns(names, named, column)
        for number, cells in chain(sample, records):
            place = f"line {number}"
            if cells is None:
                yield BadRow(place, "a quote is not closed")
            elif not FENCE.sub("", "".join(cells)).strip() or [*map(str.strip, cells)] == names:
                continue
            elif "".join(cells[width:]).strip():
                yield BadRow(place, f"{len(cells)} cells under {width} column names")
            else:
                yield columns.to_entry(place, dict(zip(names, cells, strict=False)), text_columns)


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
                yield number, _split(line, separator)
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
