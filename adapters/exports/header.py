"""Finds a table's separator and its header row, which may come after a title."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from adapters.exports.columns import count_known, names_text

_SEPARATORS = ",;\t|"
_SEARCH_LINES = 30
# Nobody posts these, so above a single column they are its name.
_NAME_OF_TEXT = re.compile(
    r"(?:utterance|statement|sentence|text|post|comment|tweet|line|quote|review|response"
    r"|input|transcript|column ?\d)s?|[a-z]+(?:_[a-z\d]+)+",
    re.IGNORECASE,
)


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
            names = [name.strip() for name in split_line(line, separator)]
            known = count_known(names, column)
            headers.append(Header(number, separator, names, known, names_text(names, column)))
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
        name == other_name and names_text([name], None)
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
    is_sentence = f"{separator} " in lines[top.line - 1]
    is_grid = count > 1 and 2 * count > sum(row.line >= top.line for row in rows)
    return top if is_grid and not is_sentence else None


def split_line(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    return line.split(separator)
