"""What a member would see of a payload, and whom it would disturb."""

import re

_MENTION = re.compile(r"<[@!][^>]*>")
_BARE_MENTION = re.compile(r"@\w+")


def nodes(value):
    if isinstance(value, dict):
        yield value
        yield from nodes(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from nodes(item)


def visible_text(value):
    """Blocks as plain text. Channels read `<#C1>`, and links `label (url)`."""
    match value:
        case list():
            return "\n".join(filter(None, map(visible_text, value)))
        case {"type": "rich_text_section" | "rich_text_quote", "elements": elements}:
            return "".join(map(visible_text, elements))
        case {"type": "channel", "channel_id": channel_id}:
            return f"<#{channel_id}>"
        case {"type": "date", "fallback": fallback}:
            return fallback
        case {"type": "link", "url": url}:
            return f"{value.get('text', '')} ({url})"
        case {"text": str(text)}:
            return text
        case dict():
            return visible_text(list(value.values()))
    return ""


def pings_in(payload):
    text = payload.get("text") or ""
    found = _MENTION.findall(text)
    if payload.get("link_names") or payload.get("parse") == "full":
        found += _BARE_MENTION.findall(text)
    for node in nodes(payload.get("blocks")):
        if node.get("type") in ("user", "usergroup", "broadcast"):
            found.append(str(node))
        elif node.get("type") == "mrkdwn":
            found += _MENTION.findall(node["text"])
            found += [] if node.get("verbatim") else _BARE_MENTION.findall(node["text"])
    return found


def would_unfurl(payload):
    has_link = any("url" in node for node in nodes(payload.get("blocks")))
    switches = (payload.get("unfurl_links"), payload.get("unfurl_media"))
    return (has_link or "://" in (payload.get("text") or "")) and switches != (False, False)
