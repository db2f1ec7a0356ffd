"""All the text of a post, from each platform's JSON. Live events and exports are read alike."""

from collections.abc import Iterable, Iterator, Mapping
from xml.sax.saxutils import unescape

Json = Mapping[str, object]

# The other subtypes are notices: joins, topics, pins and the like.
SLACK_POST_SUBTYPES = (
    *("", "bot_message", "file_comment", "file_share"),
    *("me_message", "reply_broadcast", "thread_broadcast"),
)


def discord_text(message: Json, title: str = "") -> str:
    """A title, the words, a poll, images' descriptions, and then whatever was forwarded.

    The post's own embeds are previews of its links. A forward's may be all that it says.
    """
    forwards = [_at(each, "message") for each in _objects(message.get("message_snapshots"))]
    embeds = [embed for forward in forwards for embed in _objects(forward.get("embeds"))]
    written = (part for post in (message, *forwards) for part in _written_on_discord(post))
    return _joined((title, *written, *(part for embed in embeds for part in _embedded(embed))))


def slack_text(message: Json) -> str:
    """The words and tables, and then whatever was forwarded. Link previews are left out."""
    attachments = _objects(message.get("attachments"))
    tables = [*_tables(message.get("blocks")), *_tables(attachments)]
    forwards = (each.get("text") for each in attachments if each.get("is_share"))
    words, forwarded = unescape(_joined([message.get("text")])), unescape(_joined(forwards))
    return _joined((words, *tables, forwarded))


def _written_on_discord(post: Json) -> Iterator[object]:
    poll = _at(post, "poll")
    yield from (post.get("content"), _at(poll, "question").get("text"))
    yield from (_at(answer, "poll_media").get("text") for answer in _objects(poll.get("answers")))
    yield from (file.get("description") for file in _objects(post.get("attachments")))


def _embedded(embed: Json) -> Iterator[object]:
    yield from (embed.get("title"), embed.get("description"))
    yield from (field.get(k) for field in _objects(embed.get("fields")) for k in ("name", "value"))


def _tables(blocks: object) -> Iterator[str]:
    """A line for each row. A table lies among a post's blocks, or those of an attachment."""
    for block in _objects(blocks):
        rows = block.get("rows")
        if block.get("type") == "table" and isinstance(rows, list):
            yield "\n".join(" | ".join(map(_cell, _objects(row))) for row in rows)
        for inner in ("blocks", "message_blocks"):
            yield from _tables(block.get(inner))
        yield from _tables([_at(block, "message")] if "message" in block else None)


def _cell(node: Json) -> str:
    text = node.get("text")
    return text if isinstance(text, str) else "".join(map(_cell, _objects(node.get("elements"))))


def _at(record: Json, key: str) -> Json:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _joined(parts: Iterable[object]) -> str:
    return "\n\n".join(part for part in parts if part and isinstance(part, str))
