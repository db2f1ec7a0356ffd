"""Messages and members as Slack writes them in JSON."""

from collections.abc import Mapping

from adapters.exports.columns import kind_of
from adapters.exports.entries import BadRow, Entries, Entry
from adapters.exports.times import as_time
from adapters.exports.values import as_flag, as_list, as_object, as_text
from adapters.post_text import SLACK_POST_SUBTYPES, slack_text
from core.chat.message import Member

_AS_IT_WAS = ("previous", "original", "previous_message")
_SHARED = ("user", "user_profile", "bot_id", "thread_ts")


def is_message(record: Mapping[str, object]) -> bool:
    return kind_of(record) == "message" and "ts" in record


def to_member(user: Mapping[str, object]) -> Member:
    name = _name(as_object(user.get("profile"))) or _name(user)
    return Member(as_text(user.get("id")), name, is_bot=as_flag(user.get("is_bot")))


def to_entries(
    place: str, message: Mapping[str, object], channel: str, members: Mapping[str, Member]
) -> Entries:
    # slackdump keeps a thread's replies inside its first post.
    replies = map(as_object, as_list(message.get("slackdump_thread_replies")))
    for post in (*_wordings(message), *(it for it in replies if it.get("ts") != message.get("ts"))):
        yield _to_entry(place, post, channel, members)


def _wordings(record: Mapping[str, object]) -> list[Mapping[str, object]]:
    """The record of an edit or a deletion gives the post as it was, and as it became."""
    before = as_object(next(filter(None, map(record.get, _AS_IT_WAS)), None))
    if record.get("subtype") not in ("message_changed", "message_deleted") or not before:
        return [record]
    after = as_object(record.get("message")) or record
    ts = record.get("original_ts") or before.get("ts") or record.get("ts")
    shared = {key: after[key] for key in _SHARED if key in after}
    wordings = [before, after] if after.get("text") else [before]
    return [{**shared, **wording, "ts": ts, "subtype": ""} for wording in wordings]


def _to_entry(
    place: str, message: Mapping[str, object], channel: str, members: Mapping[str, Member]
) -> Entry | BadRow:
    ts, thread_ts = as_text(message.get("ts")), as_text(message.get("thread_ts"))
    if not isinstance(message.get("text") or "", str):
        return BadRow(place, "'text' is not text", ts)
    user_id, subtype = as_text(message.get("user")), as_text(message.get("subtype"))
    member = members.get(user_id) or Member(user_id, _name(as_object(message.get("user_profile"))))
    bot_id = as_text(message.get("bot_id"))
    # A person's post through an app has a bot_id too.
    is_an_app = bool(bot_id) and user_id not in members and "user_profile" not in message
    return Entry(
        place,
        slack_text(message),
        id=ts,
        channel=channel or as_text(message.get("channel")),
        is_direct=channel.startswith("mpdm-"),
        author=member.name or as_text(message.get("username")) or user_id or bot_id,
        sent_at=as_time(ts),
        is_bot=member.is_bot or is_an_app or subtype == "bot_message" or user_id == "USLACKBOT",
        is_notice=subtype not in SLACK_POST_SUBTYPES,
        reply_to_id=thread_ts if thread_ts != ts else "",
    )


def _name(profile: Mapping[str, object]) -> str:
    return as_text(profile.get("display_name") or profile.get("real_name") or profile.get("name"))
