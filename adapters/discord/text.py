"""Plain text as Discord markdown that shows it literally, cut to size."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from urllib.parse import quote

from core.chat.card import ChannelLink, Link, MemberLink, Span

# Markdown in its smallest pieces: a character, an escape, a link or a highlight. Text is only
# ever cut between atoms, so no escape is left dangling and nothing is left open.
Atoms = Sequence[str]

ELLIPSIS = "…"
# Discord refuses an empty field, and trims ordinary spaces away.
BLANK = "\u200b"

_LONGEST_URL = 512
_LONGEST_LINK_LABEL = 100
_LONGEST_HIGHLIGHT = 60
_UNSENDABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# discord.utils.escape_markdown misses numbered lists, channel mentions and timestamps.
_ATOM = re.compile(
    r"""
    (?P<markup>
        [\\*_~|`\[\]<>\#]
      | -(?=[\s\#])             # a bullet or subtext
      | (?<=\d)\.(?=\s)         # a numbered list
      | :(?=//|[\w+-]+:)        # a bare link or an emoji name
    )
    | (?P<mention>@(?=everyone|here|[!&]?\d))
    | .
    """,
    re.VERBOSE | re.DOTALL,
)


def size(text: Iterable[str]) -> int:
    """Length in UTF-16 units, the largest of the ways in which Discord counts."""
    return len("".join(text).encode("utf-16-le")) // 2


def sendable(text: str) -> str:
    return _UNSENDABLE.sub("\ufffd", "\n".join(text.replace("\r\n", "\n").split("\r")))


def one_line(text: str) -> str:
    return " ".join(sendable(text).split())


def escape(text: str) -> list[str]:
    return [_escaped(match) for match in _ATOM.finditer(sendable(text))]


def markdown(spans: Iterable[Span]) -> list[str]:
    atoms: list[str] = []
    # Neighbouring strings are escaped as one, since markup can straddle them.
    for is_text, run in groupby(spans, key=lambda span: isinstance(span, str)):
        if is_text:
            atoms += escape("".join(map(str, run)))
        else:
            atoms += [atom for span in run if not isinstance(span, str) for atom in _link(span)]
    return atoms


def highlight(runs: Sequence[tuple[str, bool]]) -> list[str]:
    """Stripped of outer space, with the marked runs in bold."""
    text = "".join(run for run, _ in runs)
    marks = [is_marked for run, is_marked in runs for _ in run]
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    # Escaped as one, since markup can straddle runs. That gives an atom for each of these.
    places = (at for at in range(start, end) if not text.startswith("\r\n", at))
    marked = zip(escape(text[start:end]), (marks[at] for at in places), strict=True)
    atoms: list[str] = []
    for is_bold, run in groupby(marked, key=lambda pair: pair[1] and pair[0] != "\n"):
        plain = [atom for atom, _ in run]
        atoms += _bold(plain) if is_bold else plain
    return atoms


def cut(atoms: Atoms, room: int) -> list[str]:
    if size(atoms) <= room:
        return list(atoms)
    return [*atoms[: _count_fitting(atoms, room - size(ELLIPSIS))], ELLIPSIS]


def wrap(atoms: Atoms, room: int) -> list[Atoms]:
    """Split into pieces that each fit, between words where that wastes little."""
    pieces = []
    while size(atoms) > room:
        end = _count_fitting(atoms, room)
        gaps = (index for index in range(end - 1, end // 2, -1) if atoms[index][0].isspace())
        gap = next(gaps, None)
        pieces.append(atoms[: gap or end])
        atoms = atoms[gap + 1 if gap else end :]
    return [*pieces, atoms]


def label(text: str, room: int) -> str:
    """One line, never empty, for a place where Discord reads no markdown."""
    return "".join(cut(one_line(text), room)) or ELLIPSIS


def _escaped(match: re.Match[str]) -> str:
    if match["markup"]:
        return "\\" + match[0]
    return match[0] + BLANK if match["mention"] else match[0]


def _bold(atoms: Atoms) -> Iterator[str]:
    for first in range(0, len(atoms), _LONGEST_HIGHLIGHT):
        piece = "".join(atoms[first : first + _LONGEST_HIGHLIGHT])
        # Four asterisks in a row would not end one bold piece and begin the next.
        yield f"{BLANK if first else ''}**{piece}**" if piece.strip() else piece


def _link(span: ChannelLink | Link | MemberLink | datetime) -> list[str]:
    if isinstance(span, datetime):
        return [f"<t:{int(span.timestamp())}:f>"]
    if isinstance(span, MemberLink):
        # In an embed, a mention of a member whom the reader's app has not loaded shows as an id.
        span = Link(span.name, f"https://discord.com/users/{span.member_id}")
    if isinstance(span, ChannelLink):
        is_id = re.fullmatch(r"[0-9]{1,20}", span.channel_id)
        return [f"<#{span.channel_id}>"] if is_id else escape(span.channel_id)
    words = cut(escape(one_line(span.label) or ELLIPSIS), _LONGEST_LINK_LABEL)
    url = quote(sendable(span.url), safe="%/:?#&=+,;")
    if not url.startswith(("https://", "http://")) or len(url) > _LONGEST_URL:
        return words
    return [f"[{''.join(words)}]({url})"]


def _count_fitting(atoms: Atoms, room: int) -> int:
    for count, atom in enumerate(atoms):
        room -= size(atom)
        if room < 0:
            return count
    return len(atoms)
