"""JSON Lines, JSON arrays, and documents that hold a list of messages."""

import re
from collections.abc import Mapping
from itertools import chain, islice

from adapters.exports import discord_json, slack_json, telegram_json
from adapters.exports.columns import SAMPLE_RECORDS, choose_text_columns, plain, to_entry
from adapters.exports.entries import BadRow, Entries, Entry
from adapters.exports.json_stream import (
    Item,
    Items,
    document_items,
    line_items,
    opening,
    values_beside,
)
from adapters.exports.text import Source
from adapters.exports.values import as_object, as_text

LINES_SUFFIXES = (".jsonl", ".ndjson")
_LIST_KEYS = ("messages", "data", "items", "records", "rows", "posts", "chats.list")
# Telegram's export of a whole account.
_NESTED = {"chats.list": "chats.list.item.messages.item"}
_CHANNEL_KEYS = ("channel.name", "channel.id", "channel", "name")
# As DiscordChatExporter and Telegram call them.
_DIRECT_TYPES = ("DirectTextChat", "DirectGroupTextChat", "personal_chat", "bot_chat")


def read_json(source: Source, head: str, column: str | None) -> Entries:
    with source.text() as stream:
        is_lines = source.name.suffix.lower() in LINES_SUFFIXES
        list_key, top = (None, {}) if is_lines else opening(stream, _LIST_KEYS)
        stream.seek(0)
        # A tool that sorts keys moves a chat's name or kind behind its messages.
        if list_key == "messages" and not all(_chat(top)):
            top = values_beside(stream, list_key)
            stream.seek(0)
        if list_key:
            items = document_items(stream, _NESTED.get(list_key, f"{list_key}.item"))
        elif re.match(r'\s*\[\s*[{"\]\[]', head):
            items = document_items(stream, "item")
        elif re.match(r"\s*\{ *\n", head):  # Indented objects, one after another.
            items = document_items(stream, "")
        else:
            items = line_items(stream)
        yield from _entries(items, top if list_key else {}, column)


def _chat(top: Mapping[str, object]) -> tuple[str, str]:
    """Its name and its kind."""
    name = next(filter(None, map(top.get, _CHANNEL_KEYS)), None)
    return as_text(name), as_text(top.get("channel.type") or top.get("type"))


def _entries(items: Items, top: Mapping[str, object], column: str | None) -> Entries:
    channel, kind = _chat(top)
    is_direct = kind in _DIRECT_TYPES
    sample = list(islice(items, SAMPLE_RECORDS))
    records = [as_object(item.value) for item in sample if isinstance(item, Item)]
    is_discord = column is None and any(map(discord_json.is_message, records))
    is_slack = column is None and any(map(slack_json.is_message, records))
    is_telegram = column is None and any(map(telegram_json.is_message, records))
    keys = {
        plain(key): key
        for record in reversed(records)
        for key, value in record.items()
        if isinstance(value, str)
    }
    text_columns = [column or "text"]
    if keys and not (is_discord or is_slack or is_telegram):
        text_columns = choose_text_columns(list(keys.values()), records, column)
    channel_id = as_text(top.get("channel.id"))
    for item in chain(sample, items):
        if isinstance(item, BadRow):
            yield item
        elif isinstance(item.value, str):
            yield Entry(item.place, item.value)
        elif not isinstance(item.value, dict):
            yield BadRow(item.place, "not a message")
        elif is_discord:
            yield discord_json.to_entry(item.place, item.value, channel, channel_id, is_direct)
        elif is_slack:
            yield from slack_json.to_entries(item.place, item.value, channel, {})
        elif is_telegram:
            yield telegram_json.to_entry(item.place, item.value, channel, is_direct)
        else:
            yield to_entry(item.place, item.value, text_columns)
