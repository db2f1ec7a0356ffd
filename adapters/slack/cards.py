"""A card as a Block Kit message."""

from dataclasses import replace

from adapters.slack.sections import section_block
from adapters.slack.text import ELLIPSIS, Json, cut, escape, json_bytes, plain_text
from core.chat.card import Button, Card, Emphasis, paragraph

_TITLE_LIMIT = 150
_BUTTON_LABEL_LIMIT = 75
_MAX_BUTTONS = 25
# Of 50 blocks, the rest are the title, the pings, the footer, the buttons and an ellipsis.
_MAX_SECTIONS = 45
_MAX_PINGS = 10
# Slack documents no total, but answers msg_blocks_too_long from about 13,000 characters.
_MAX_BYTES = 12_000
_SECTION_LIMITS = (3000, 2500, 2000, 1500, 1200, 900, 600, 400, 200, 100)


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
    blocks += filter(None, (section_block(section, limit) for section in sections))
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
