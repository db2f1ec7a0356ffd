"""A card's sections as rich text: unlike mrkdwn, it has no syntax for text to break out of."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import assert_never

from adapters.slack.text import ELLIPSIS, Json, cut, length
from core.chat.card import ChannelLink, Facts, Link, MemberLink, Paragraph, Quote, Section, Span

_HEADING_LIMIT = 150
# What an element costs beyond its text, so that many small spans are cut like one long one.
_ELEMENT_COST = 20
_CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]{1,30}")
_WEB_URL = re.compile(r"https?://[^\s<>|]{1,2000}")


def section_block(section: Section, limit: int) -> Json | None:
    """The section, cut to about `limit` characters, or None when it is empty."""
    match section:
        case Paragraph(spans, heading):
            kind, body = "rich_text_section", [_span(span) for span in spans]
        case Quote(heading):
            runs = [_bold(run) if is_marked else _text(run) for run, is_marked in section.runs()]
            kind, body = "rich_text_quote", runs
        case Facts(items):
            heading, kind, body = None, "rich_text_section", list(_facts(items))
        case _:
            assert_never(section)
    title = _within([_bold(heading or "")], min(limit, _HEADING_LIMIT))
    parts = [("rich_text_section", list(title)), (kind, list(_within(body, limit)))]
    elements = [{"type": kind, "elements": content} for kind, content in parts if content]
    return {"type": "rich_text", "elements": elements} if elements else None


def _facts(items: Iterable[tuple[str, Span]]) -> Iterator[Json]:
    # One to a line: Slack's two-column fields take links and bold only as mrkdwn.
    for index, (label, value) in enumerate(items):
        if index:
            yield _text("\n")
        yield _bold(f"{label}: ")
        yield _span(value)


def _span(span: Span) -> Json:
    match span:
        case ChannelLink(channel_id) if _CHANNEL_ID.fullmatch(channel_id):
            return {"type": "channel", "channel_id": channel_id}
        case ChannelLink(channel_id):
            return _text(f"#{channel_id}")
        case MemberLink(member_id, name):
            # A `user` element would ping them.
            return _span(Link(name, f"https://app.slack.com/team/{member_id}"))
        case datetime():
            return {
                "type": "date",
                "timestamp": int(span.timestamp()),
                "format": "{date_short_pretty} at {time}",
                "fallback": f"{span:%Y-%m-%d %H:%M %Z}",
            }
        case Link(label, url) if _WEB_URL.fullmatch(url) and url.isprintable():
            return {"type": "link", "url": url, "text": label or url}
        case Link(label, _):
            return _text(label)
        case _:
            return _text(span)


def _within(elements: Iterable[Json], limit: int) -> Iterator[Json]:
    left = limit
    for element in elements:
        text = element.get("text")
        if text == "":
            continue
        if left <= 0:
            yield _text(ELLIPSIS)
            return
        yield element if text is None else element | {"text": cut(text, left)}
        if length(text or "") > left:
            return
        left -= length(text or "") + _ELEMENT_COST


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _bold(text: str) -> Json:
    return _text(text) | {"style": {"bold": True}}
