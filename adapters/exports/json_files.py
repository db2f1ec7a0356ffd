"""JSON Lines, JSON arrays, and documents that hold a list of messages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from adapters.exports import discord_json, slack_json, telegram_json
from adapters.exports.columns import SAMPLE_RECORDS, choose_text_columns, kind_of, plain, to_entry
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
_NESTED = {"chats.list": ("chats.list.item.messages", "left_chats.list.item.messages")}
_CHANNEL_KEYS = ("channel.name", "channel.id", "channel", "name")
# As DiscordChatExporter and Telegram call them.
_DIRECT_TYPES = ("directtextchat", "directgrouptextchat", "personalchat", "botchat")


def read_json(source: Source, head: str, column: str | None) -> Entries:
    with source.text() as stream, source.text() as ahead:
        is_lines = source.name.suffix.lower() in LINES_SUFFIXES
        list_key, top = (None, {}) if is_lines else opening(stream, _LIST_KEYS)
        stream.seek(0)
        chats: Iterable[Mapping[str, object]] = [top] if list_key else []
        if list_key:
            lists = _NESTED.get(list_key, (list_key,))
            # A tool that sorts keys moves a chat's name or kind behind its messages.
            if list_key in _NESTED or (list_key == "messages" and not all(_chat(top))):
                chats = values_beside(ahead, *lists)
            items = document_items(stream, *(f"{path}.item" for path in lists))
        elif re.match(r'\s*\[\s*[{"\]\[]', head):
            items = document_items(stream, "item")
        elif re.match(r"\s*\{ *\n", head):  # Indented objects, one after another.
            items = document_items(stream, "")
        else:
            items = line_items(stream)
        yield from _entries(items, iter(chats), column)


def _chat(top: Mapping[str, object]) -> tuple[str, str]:
    """Its name and its kind."""
    name = next(filter(None, map(top.get, _CHANNEL_KEYS)), None)
    return as_text(name), kind_of(top, "channel.type") or kind_of(top)


def _entries(items: Items, chats: Iterator[Mapping[str, object]], column: str | None) -> Entries:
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
    tops: list[Mapping[str, object]] = []
    for item in chain(sample, items):
        if isinstance(item, BadRow):
            yield item
            continue
        while len(tops) <= item.list_number:
            tops.append(next(chats, tops[-1] if tops else {}))
        channel, kind = _chat(tops[-1])
        channel_id, is_direct = as_text(tops[-1].get("channel.id")), kind in _DIRECT_TYPES
        if isinstance(item.value, str):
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
