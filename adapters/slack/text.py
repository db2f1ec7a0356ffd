"""Text on its way to and from Slack."""

import json
from typing import Any
from xml.sax import saxutils

Json = dict[str, Any]

ELLIPSIS = "…"

# Slack escapes exactly the three characters that XML does: & < >.
escape = saxutils.escape
unescape = saxutils.unescape


def length(text: str) -> int:
    """UTF-16 units, the stricter of the ways in which Slack may count."""
    return len(text.encode("utf-16-le", "replace")) // 2


def json_bytes(blocks: list[Json]) -> int:
    return len(json.dumps(blocks, ensure_ascii=False).encode())


def cut(text: str, limit: int) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * limit:
        return units.decode("utf-16-le")
    return units[: 2 * max(limit - 1, 0)].decode("utf-16-le", "ignore") + ELLIPSIS


def plain_text(text: str, limit: int) -> Json:
    """A text object that Slack does not parse. It refuses a blank one."""
    shown = cut(text, limit) if text.strip() else ELLIPSIS
    return {"type": "plain_text", "text": shown, "emoji": False}
