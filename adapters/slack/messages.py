"""Slack's message objects as core messages."""

from datetime import UTC, datetime

from adapters.post_text import SLACK_POST_SUBTYPES, slack_text
from adapters.slack.text import Json, unescape
from core.chat.message import Community, Member, Message, MessageRef, SharedFile

SLACKBOT = "USLACKBOT"


def is_post(payload: Json) -> bool:
    return (payload.get("subtype") or "") in SLACK_POST_SUBTYPES


def read_message(community: Community, channel_id: str, payload: Json) -> Message:
    author_id = payload.get("user") or payload.get("bot_id") or ""
    # A modern app's post has no subtype, only a bot_id. So has a person's through an app, which
    # `Directory.with_true_author` tells apart.
    is_bot = bool(payload.get("bot_id")) or payload.get("subtype") == "bot_message"
    edited = payload.get("edited")
    return Message(
        ref=MessageRef(community, channel_id, payload["ts"]),
        author=Member(author_id, name="", is_bot=is_bot or author_id == SLACKBOT),
        text=slack_text(payload),
        sent_at=_time(payload["ts"]),
        edited_at=_time(edited["ts"]) if edited else None,
        reply_to_id=thread_parent(payload),
        reply_to_author_id=payload.get("parent_user_id") if thread_parent(payload) else None,
        thread_id=thread_parent(payload),
        files=tuple(map(read_file, payload.get("files") or ())),
        previews=_previews(payload),
    )


def thread_parent(payload: Json) -> str | None:
    """The first post of a thread names itself as the thread, and has no parent."""
    thread_ts: str | None = payload.get("thread_ts")
    return None if thread_ts == payload.get("ts") else thread_ts


def read_file(file: Json) -> SharedFile:
    url = file.get("url_private_download") or file.get("url_private") or ""
    name = file.get("name") or ""
    # A snippet is called "Untitled", with no suffix.
    if "." not in name and file.get("mimetype") == "text/plain":
        name += ".txt"
    return SharedFile(name, file.get("size") or 0, url)


def _previews(payload: Json) -> tuple[str, ...]:
    unfurled = (item for item in payload.get("attachments") or () if not item.get("is_share"))
    texts = (item.get(key) for item in unfurled for key in ("title", "text"))
    return tuple(unescape(text) for text in texts if text)


def _time(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)
