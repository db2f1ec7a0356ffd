"""Shares a message's room among a card's sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from adapters.discord.text import ELLIPSIS, Atoms, cut, escape, highlight, markdown, one_line, size
from core.chat.card import Paragraph, Quote, Section

QUOTE_MARK = "> "

_MAX_BLOCKS = 60
_HEADING_LIMIT = 256
_FACT_LIMIT = 1024
# The most that a block's bold marks, line breaks and quote mark add.
_BLOCK_OVERHEAD = 10


@dataclass(frozen=True)
class Block:
    heading: Atoms
    body: Atoms
    # What starts the body, and each further field that it runs on into.
    prefix: str = ""
    inline: bool = False


def lay_out(sections: Sequence[Section], room: int) -> list[Block]:
    """Escape the sections, then cut the longest ones until all of them fit."""
    blocks = [block for section in sections for block in _blocks(section)]
    if len(blocks) > _MAX_BLOCKS:
        blocks = [*blocks[: _MAX_BLOCKS - 1], Block((), ELLIPSIS)]
    sizes = [size(part) for block in blocks for part in (block.heading, block.body)]
    share = _fair_share(sizes, room - _BLOCK_OVERHEAD * len(blocks))
    return [
        replace(block, heading=cut(block.heading, share), body=cut(block.body, share))
        for block in blocks
    ]


def _blocks(section: Section) -> Iterator[Block]:
    if isinstance(section, Paragraph):
        yield Block(_heading(section.heading or ""), markdown(section.spans))
    elif isinstance(section, Quote):
        atoms = highlight(section.runs())
        quoted = [atom + QUOTE_MARK if atom == "\n" else atom for atom in atoms]
        yield Block(_heading(section.heading), quoted, prefix=QUOTE_MARK)
    else:
        for name, value in section.items:
            yield Block(_heading(name), cut(markdown([value]), _FACT_LIMIT), inline=True)


def _heading(text: str) -> Atoms:
    return cut(escape(one_line(text)), _HEADING_LIMIT)


def _fair_share(sizes: Sequence[int], room: int) -> int:
    """The largest cap on every part that lets them all fit. Short parts leave more to the rest."""
    for done, wanted in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if wanted > share:
            return share
        room -= wanted
    return max(sizes, default=0)
