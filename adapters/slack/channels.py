"""What a conversation object says about who may do what."""

from adapters.slack.text import Json
from core.chat.message import Member
from core.chat.platform import Channel


def read_channel(info: Json, *, bot: Member) -> Channel:
    is_open_to_bot = bool(info.get("is_member")) and not info.get("is_archived")
    return Channel(
        id=info["id"],
        name=info.get("name", ""),
        is_private=bool(info.get("is_private")),
        is_external=bool(info.get("is_ext_shared") or info.get("is_pending_ext_shared")),
        bot_can_read=is_open_to_bot,
        bot_can_post=is_open_to_bot and allows_posts(info, bot, is_guest=False),
    )


def allows_posts(info: Json, member: Member, *, is_guest: bool) -> bool:
    """Whether the channel's own settings let one of its members write."""
    if info.get("is_archived"):
        return False
    restriction = (info.get("properties") or {}).get("posting_restricted_to") or {}
    if not any(restriction.values()):
        return True
    kinds = restriction.get("type") or ()
    # Slack does not document the kinds: "ee" is taken as everyone, "ra" as all but guests.
    return (
        "ee" in kinds
        or ("ra" in kinds and not is_guest)
        or member.id in (restriction.get("user") or ())
        or not member.group_ids.isdisjoint(restriction.get("subteam") or ())
        or (member.is_admin and "admin" in kinds)
    )
