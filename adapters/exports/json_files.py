"""JSON Lines, JSON arrays, and documents that hold a list of messages."""

import re
from itertools import chain, islice
from pathlib import Path

from adapters.exports import discord_json, slack_json
from adapters.exports.columns import SAMPLE_RECORDS, choose_text_column, plain, to_entry
from adapters.exports.entries import Entries, Entry, Unreadable
from adapters.exports.json_stream import Item, Items, document_items, first_list, line_items
from adapters.exports.text import open_text
from adapters.exports.values import as_name, as_object

LINES_SUFFIXES = (".jsonl", ".ndjson")
_LIST_KEYS = ("messages", "data", "items", "records", "rows", "posts")


def read_json(path: Path, head: str, column: str | None) -> Entries:
    with open_text(path) as stream:
        list_key = None if path.suffix.lower() in LINES_SUFFIXES else first_list(stream, _LIST_KEYS)
        stream.seek(0)
        channel = ""
        if list_key:
            channel = _channel(path, head)
            items = document_items(stream, f"{list_key}.item")
        elif re.match(r'\s*\[\s*[{"\]\[]', head):
            items = document_items(stream, "item")
        elif re.match(r"\s*\{ *\n", head):  # Indented objects, one after another.
            items = document_items(stream, "")
        else:
            items = line_items(stream)
        yield from _entries(items, channel, column)


def _channel(path: Path, head: str) -> str:
    if '"channel"' not in head:
        return ""
    with open_text(path) as stream:
        item = next(document_items(stream, "channel"), None)
    return as_name(item.value) if isinstance(item, Item) else ""


def _entries(items: Items, channel: str, column: str | None) -> Entries:
    sample = list(islice(items, SAMPLE_RECORDS))
    records = [as_object(item.value) for item in sample if isinstance(item, Item)]
    is_discord = column is None and any(map(discord_json.is_message, records))
    is_slack = column is None and any(map(slack_json.is_message, records))
    keys = {
        plain(key): key
        for record in reversed(records)
        for key, value in record.items()
        if isinstance(value, str)
    }
    needs_no_choice = is_discord or is_slack or not keys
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
            yield discord_json.to_entry(item.place, item.value, channel)
        elif is_slack:
            yield slack_json.to_entry(item.place, item.value, channel, {})
        else:
            yield to_entry(item.place, item.value, text_column)
