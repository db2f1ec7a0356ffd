"""Slack's documented Block Kit limits, written apart from the adapter's idea of them."""

import json
import re

MESSAGE_BLOCKS_LENGTH = 13_000
VIEW_BYTES = 250_000


class InvalidPayloadError(Exception):
    pass


def check_message(message):
    blocks = message.get("blocks") or []
    _require(blocks or message.get("text"), "a message needs text or blocks")
    _require(len(message.get("text", "")) <= 4000, "text is over 4000 characters")
    _require(len(json.dumps(blocks, ensure_ascii=False)) <= MESSAGE_BLOCKS_LENGTH, "too long")
    _blocks(blocks, 50)


def check_view(view):
    _require(view["type"] == "modal", "not a modal")
    _require(len(json.dumps(view, ensure_ascii=False).encode()) <= VIEW_BYTES, "view too large")
    _string(view["callback_id"], 255, "callback_id")
    _require(len(view.get("private_metadata", "")) <= 3000, "private_metadata is too long")
    for name in ("title", "submit", "close"):
        _plain(view[name], 24, name)
    _blocks(view["blocks"], 100)


def _blocks(blocks, most):
    _require(len(blocks) <= most, f"over {most} blocks")
    _unique([block["block_id"] for block in blocks if "block_id" in block], "block_id")
    for block in blocks:
        match block["type"]:
            case "header":
                _plain(block["text"], 150, "header")
            case "section":
                _require("text" in block or "fields" in block, "an empty section")
                if "text" in block:
                    _string(block["text"]["text"], 3000, "section")
                if "fields" in block:
                    for field in _items(block["fields"], 10, "fields"):
                        _string(field["text"], 2000, "field")
            case "context":
                for element in _items(block["elements"], 10, "context"):
                    _string(element["text"], 3000, "context")
            case "actions":
                _buttons(_items(block["elements"], 25, "actions"))
            case "rich_text":
                _rich_text(block)
            case "input":
                _input(block)
            case other:
                _require(other == "divider", f"unknown block {other}")


def _buttons(buttons):
    _unique([button["action_id"] for button in buttons], "action_id")
    for button in buttons:
        _plain(button["text"], 75, "button")
        _require(button.get("style") in (None, "primary", "danger"), "unknown button style")


def _rich_text(block):
    _require(block["elements"], "empty rich text")
    for part in block["elements"]:
        _require(part["type"] in ("rich_text_section", "rich_text_quote"), "unknown rich text")
        _require(part["elements"], "empty rich text part")
        for element in part["elements"]:
            if element["type"] == "text":
                _require(element["text"], "empty text element")
            elif element["type"] == "link":
                _string(element["url"], 3000, "url")
                _require(re.fullmatch(r"https?://\S+", element["url"]), "invalid url")
            elif element["type"] == "channel":
                _require(re.fullmatch(r"[CDG][A-Z0-9]+", element["channel_id"]), "invalid channel")


def _input(block):
    _plain(block["label"], 2000, "label")
    if "hint" in block:
        _plain(block["hint"], 2000, "hint")
    element = block["element"]
    _string(element["action_id"], 255, "action_id")
    _require(len(element.get("initial_value", "")) <= 3000, "initial_value is too long")
    if not element["type"].endswith("static_select"):
        return
    if "option_groups" in element:
        for group in _items(element["option_groups"], 100, "option_groups"):
            _plain(group["label"], 75, "option group")
            _items(group["options"], 100, "options")
    else:
        _items(element["options"], 100, "options")
    options = options_of(element)
    _unique([option["value"] for option in options], "option value", 150)
    for option in options:
        _plain(option["text"], 75, "option")
        if "description" in option:
            _plain(option["description"], 75, "option description")
    for option in filter(None, element.get("initial_options", [element.get("initial_option")])):
        _require(option in options, "an initial option is not on offer")


def options_of(element):
    groups = element.get("option_groups") or [element]
    return [option for group in groups for option in group["options"]]


def _plain(text, limit, what):
    _require(text["type"] == "plain_text", f"{what} must be plain_text")
    _string(text["text"], limit, what)


def _string(value, limit, what):
    _require(1 <= len(value) <= limit, f"{what} must have 1 to {limit} characters")


def _items(items, most, what):
    _require(1 <= len(items) <= most, f"{what} must have 1 to {most} items")
    return items


def _unique(values, what, limit=255):
    _require(len(set(values)) == len(values), f"a {what} is repeated")
    for value in values:
        _string(value, limit, what)


def _require(condition, problem):
    if not condition:
        raise InvalidPayloadError(problem)
