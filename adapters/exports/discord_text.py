"""DiscordChatExporter's plain text: a line with a time and an author, and then the post."""

import re
from collections.abc import Iterator, Sequence

from adapters.exports.entries import Entries, Entry
from adapters.exports.text import Source, lines
from adapters.exports.times import as_time

_RULE = re.compile(r"={30,}")
_OPENING = re.compile(r"\s*={30,}\s+Guild: .*\s+Channel: (.*)")
_BYLINE = re.compile(r"\[([^\]]*\d[^\]]*\d:\d\d[^\]]*)\] (.+?)(?: \(pinned\))?")
_SECTION = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Forwarded Message)\}")
_COUNT = re.compile(r"Exported [\d,. \xa0]+ message\(s\)")


def is_export(head: str) -> bool:
    return _OPENING.match(head) is not None


def read_discord_text(source: Source, head: str) -> Entries:
    opening = _OPENING.match(head)
    channel = opening[1].rpartition(" / ")[2].strip() if opening else ""
    for number, byline, body in _posts(source):
        time, author = byline.groups()
        yield Entry(
            f"line {number}", _written(body), channel=channel, author=author, sent_at=as_time(time)
        )


def _posts(source: Source) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    post: tuple[int, re.Match[str], list[str]] | None = None
    previous = ""
    with source.text() as stream:
        for number, line in enumerate(map(str.rstrip, lines(stream)), start=1):
            # Only an empty line comes before a byline, which tells it from one in a pasted log.
            if not previous and (byline := _BYLINE.fullmatch(line)):
                if post:
                    yield post
                post = (number, byline, [])
            elif post and not (_RULE.fullmatch(line) or _COUNT.fullmatch(line)):
                post[2].append(line)
            previous = line
    if post:
        yield post


def _written(body: Sequence[str]) -> str:
    """The post and what it forwards, without its files, previews and reactions."""
    kept, is_written = [], True
    for line in body:
        if section := _SECTION.fullmatch(line):
            is_written = section[1] == "Forwarded Message"
        elif is_written:
            kept.append(line)
    return "\n".join(kept)
