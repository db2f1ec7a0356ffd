"""Text in which a time and an author open each post: DiscordChatExporter's, and WhatsApp's."""

import re
from collections.abc import Iterator

from adapters.exports.entries import Entries, Entry, tidy
from adapters.exports.text import Source, lines
from adapters.exports.times import as_time

_DISCORD_OPENING = re.compile(r"\s*={30,}\s+Guild: (.*)\s+Channel: (?:.* / )?(.*)")
_DISCORD_BYLINE = re.compile(r"\[([^\]]*\d[^\]]*\d:\d\d[^\]]*)\]\s(.+?)(?: \(pinned\))?()")
_DISCORD_SECTION = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Forwarded Message)\}")
_DISCORD_ENDING = re.compile(r"={30,}|Exported [\d,. \xa0]+ message\(s\)")
# An iPhone puts the time in brackets, and Android a dash after it. A notice has no author.
_WHATSAPP_BYLINE = re.compile(
    r"\u200e?\[?((?:\d{1,4}[./-] ?){2}\d{1,4}\D{1,9}\d\d?(?:[:.]\d\d){1,2}[^\d\]\u2013-]{0,9})"
    r'(?:\]|\s[\u2013-])\s(?:([^:"]{1,60}):(?:\s|$))?(.*)'
)


def is_transcript(head: str) -> bool:
    return bool(_DISCORD_OPENING.match(head) or _WHATSAPP_BYLINE.match(tidy(head)))


def read_transcript(source: Source, head: str) -> Entries:
    if opening := _DISCORD_OPENING.match(head):
        channel, is_direct = opening[2].strip(), opening[1].strip() == "Direct Messages"
    else:
        # WhatsApp names a file after the other person or the group, and does not say which.
        channel, is_direct = "", True
    for number, byline, body in _posts(source, is_discord=bool(opening)):
        time, author, start = byline.groups("")
        text = "\n".join([start, *(_written_on_discord(body) if opening else body)])
        yield Entry(
            f"line {number}",
            text,
            channel=channel,
            is_direct=is_direct,
            author=author,
            sent_at=as_time(time),
        )


def _posts(source: Source, *, is_discord: bool) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    post: tuple[int, re.Match[str], list[str]] | None = None
    previous = ""
    with source.text() as stream:
        for number, line in enumerate(map(str.rstrip, lines(stream)), start=1):
            byline = (_DISCORD_BYLINE if is_discord else _WHATSAPP_BYLINE).fullmatch(tidy(line))
            # Discord's comes after an empty line, which tells it from one in a pasted log.
            if byline and not (is_discord and previous):
                if post:
                    yield post
                post = (number, byline, [])
            elif post:
                post[2].append(line)
            previous = line
    if post:
        yield post


def _written_on_discord(body: list[str]) -> Iterator[str]:
    """The post and what it forwards, without its files, previews and reactions."""
    is_written = True
    for line in body:
        if section := _DISCORD_SECTION.fullmatch(line):
            is_written = section[1] == "Forwarded Message"
        elif is_written and not _DISCORD_ENDING.fullmatch(line):
            yield line
