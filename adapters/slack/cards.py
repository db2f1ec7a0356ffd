"""A card as a Block Kit message, in rich text, which has no syntax for text to break out of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from adapters.slack.text import ELLIPSIS, Json, cut, escape, json_bytes, length, plain_text
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Emphasis,
    Facts,
    Link,
    MemberLink,
    Paragraph,
    Quote,
    Section,
    Span,
    paragraph,
)

_TITLE_LIMIT = 150
_HEADING_LIMIT = 150
_BUTTON_LABEL_LIMIT = 75
_MAX_BUTTONS = 25
# Of 50 blocks, the rest are the title, the pings, the footer, the buttons and an ellipsis.
_MAX_SECTIONS = 45
_MAX_PINGS = 10
# Slack documents no total, but answers msg_blocks_too_long from about 13,000 characters.
_MAX_BYTES = 12_000
_SECTION_LIMITS = (3000, 2500, 2000, 1500, 1200, 900, 600, 400, 200, 100)
# What an element costs beyond its text, so that many small spans are cut like one long one.
_ELEMENT_COST = 20
_CHANNEL_ID = re.compile(r"[CDG][A-Z0-9]{1,30}")
_WEB_URL = re.compile(r"https?://[^\s<>|]{1,2000}")


def card_payload(card: Card) -> Json:
    """The arguments that every way of sending a message shares."""
    return {
        # Shown in notifications, and the only part that Slack parses for mentions.
        "text": escape(cut(card.title, _TITLE_LIMIT).strip() or ELLIPSIS),
        "blocks": _fitted_blocks(card),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def new_message_payload(card: Card) -> Json:
    """With the card's pings, which an update must not repeat."""
    payload = card_payload(card)
    if groups := [{"type": "usergroup", "usergroup_id": id_} for id_ in card.pings[:_MAX_PINGS]]:
        line = {"type": "rich_text_section", "elements": groups}
        payload["blocks"].insert(1, {"type": "rich_text", "elements": [line]})
    return payload


def _fitted_blocks(card: Card) -> list[Json]:
    """Shorten the longest sections first, and drop the last ones only if that is not enough."""
    card = replace(card, buttons=tuple({b.id: b for b in card.buttons}.values())[:_MAX_BUTTONS])
    kept = min(len(card.sections), _MAX_SECTIONS)
    while not _fits(_blocks(card, kept, _SECTION_LIMITS[-1])):
        if kept:
            kept -= 1
        else:
            card = replace(card, buttons=card.buttons[:-1])
    return next(filter(_fits, (_blocks(card, kept, limit) for limit in _SECTION_LIMITS)))


def _fits(blocks: list[Json]) -> bool:
    return json_bytes(blocks) <= _MAX_BYTES


def _blocks(card: Card, kept: int, limit: int) -> list[Json]:
    sections = card.sections[:kept]
    if kept < len(card.sections):
        sections += (paragraph(ELLIPSIS),)
    blocks: list[Json] = [{"type": "header", "text": plain_text(card.title, _TITLE_LIMIT)}]
    blocks += filter(None, (_section(section, limit) for section in sections))
    if card.footer:
        blocks.append({"type": "context", "elements": [plain_text(card.footer, min(limit, 2000))]})
    if card.buttons:
        blocks.append({"type": "actions", "elements": [_button(b) for b in card.buttons]})
    return blocks


def _button(button: Button) -> Json:
    element = {
        "type": "button",
        "action_id": button.id,
        "text": plain_text(button.label, _BUTTON_LABEL_LIMIT),
    }
    if button.emphasis is not Emphasis.PLAIN:
        element["style"] = button.emphasis.value
    return element


def _section(section: Section, limit: int) -> Json | None:
    """The section, cut to about `limit` characters, or None when it is empty."""
    match section:
        case Paragraph(spans, heading):
            kind, body = "rich_text_section", [_span(span) for span in spans]
        case Quote(heading):
            runs = [_bold(run) if is_marked else _text(run) for run, is_marked in section.runs()]
            kind, body = "rich_text_quote", runs
        case Facts(items):
            heading, kind, body = None, "rich_text_section", list(_facts(items))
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
