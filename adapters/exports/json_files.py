"""JSON Lines, JSON arrays, and documents that hold a list of messages."""

import re
from itertools import chain, islice

from adapters.exports import discord_json, slack_json, telegram_json
from adapters.exports.columns import SAMPLE_RECORDS, choose_text_column, plain, to_entry
from adapters.exports.entries import Entries, Entry, Unreadable
from adapters.exports.json_stream import Item, Items, document_items, first_list, line_items
from adapters.exports.text import Source
from adapters.exports.values import as_name, as_object, as_text

LINES_SUFFIXES = (".jsonl", ".ndjson")
_LIST_KEYS = ("messages", "data", "items", "records", "rows", "posts", "chats.list")
# Telegram's export of a whole account.
_NESTED = {"chats.list": "chats.list.item.messages.item"}


def read_json(source: Source, head: str, column: str | None) -> Entries:
    with source.text() as stream:
        is_lines = source.name.suffix.lower() in LINES_SUFFIXES
        list_key = None if is_lines else first_list(stream, _LIST_KEYS)
        stream.seek(0)
        channel: object = None
        if list_key:
            channel = top_value(source, head, "channel") or top_value(source, head, "name")
            items = document_items(stream, _NESTED.get(list_key, f"{list_key}.item"))
        elif re.match(r'\s*\[\s*[{"\]\[]', head):
            items = document_items(stream, "item")
        elif re.match(r"\s*\{ *\n", head):  # Indented objects, one after another.
            items = document_items(stream, "")
        else:
            items = line_items(stream)
        yield from _entries(items, as_name(channel), as_text(as_object(channel).get("id")), column)


def top_value(source: Source, head: str, key: str) -> object:
    """The value of a key that comes before a document's messages."""
    if f'"{key}"' not in head.partition('"messages"')[0]:
        return None
    with source.text() as stream:
        item = next(document_items(stream, key), None)
    return item.value if isinstance(item, Item) else None


def _entries(items: Items, channel: str, channel_id: str, column: str | None) -> Entries:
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
    needs_no_choice = is_discord or is_slack or is_telegram or not keys
    text_column = column or "text"
    if not needs_no_choice:
        text_column = choose_text_column(list(keys.values()), records, column)
    for item in chain(sample, items):
        if isinstance(item, Unreadable):
            yield item
        elif isinstance(item.value, str):
            yield Entry(item.place, item.value)
        elif not isinstance(item.value, dict):
            yield Unreadable(item.place, "not a message")
        elif is_discord:
            yield discord_json.to_entry(item.place, item.value, channel, channel_id)
        elif is_slack:
            yield from slack_json.to_entries(item.place, item.value, channel, {})
        elif is_telegram:
            yield telegram_json.to_entry(item.place, item.value, channel)
        else:
            yield to_entry(item.place, item.value, text_column)
