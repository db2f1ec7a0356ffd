"""Events API deliveries as `Inbound` calls."""

from adapters.post_text import slack_text
from adapters.slack.directory import Directory
from adapters.slack.logs import log
from adapters.slack.messages import is_post, read_message
from adapters.slack.text import Json
from core.chat.message import ChannelRef, Community, Message, MessageRef
from core.chat.platform import Inbound

_DIRECT_CHANNEL_TYPES = {"app_home", "im", "mpim"}


async def deliver_event(
    inbound: Inbound, directory: Directory, community: Community, event: Json
) -> None:
    match event["type"]:
        case "message" if event.get("channel_type") not in _DIRECT_CHANNEL_TYPES:
            await _deliver_message(inbound, directory, community, event)
        case "channel_deleted" | "group_deleted":
            await inbound.on_delete(ChannelRef(community, event["channel"]))
        case "app_uninstalled":
            await inbound.on_presence(community, present=False)
        case "tokens_revoked":
            log.error("Slack revoked a token. Reinstall the app and set SLACK_BOT_TOKEN again.")


async def _deliver_message(
    inbound: Inbound, directory: Directory, community: Community, event: Json
) -> None:
    channel_id = event["channel"]

    async def read(payload: Json) -> Message:
        return await directory.with_true_author(read_message(community, channel_id, payload))

    match event.get("subtype"):
        case "message_deleted":
            await inbound.on_delete(MessageRef(community, channel_id, event["deleted_ts"]))
        # A deleted post that has replies is changed into a placeholder instead.
        case "message_changed" if event["message"].get("subtype") == "tombstone":
            await inbound.on_delete(MessageRef(community, channel_id, event["message"]["ts"]))
        case "message_changed" if _is_edit(event):
            await inbound.on_edit(await read(event["message"]))
        case _ if is_post(event):
            await inbound.on_message(await read(event))


def _is_edit(event: Json) -> bool:
    """Slack reports unfurls and new thread replies as changes too."""
    message, previous = event["message"], event.get("previous_message")
    if not is_post(message):
        return False
    return slack_text(message) != slack_text(previous) if previous else "edited" in message
