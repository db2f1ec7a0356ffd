"""Events API deliveries as `Inbound` calls. No API call is made on this path."""

from adapters.slack.logs import log
from adapters.slack.messages import is_post, read_message, written_text
from adapters.slack.text import Json
from core.message import Community, MessageRef
from core.platform import Inbound

_DIRECT_CHANNEL_TYPES = {"app_home", "im", "mpim"}


async def deliver_event(inbound: Inbound, community: Community, event: Json) -> None:
    match event["type"]:
        case "message" if event.get("channel_type") not in _DIRECT_CHANNEL_TYPES:
            await _deliver_message(inbound, community, event)
        case "app_uninstalled":
            await inbound.on_presence(community, present=False)
        case "tokens_revoked":
            log.error("Slack revoked a token. Reinstall the app and set SLACK_BOT_TOKEN again.")


async def _deliver_message(inbound: Inbound, community: Community, event: Json) -> None:
    channel_id = event["channel"]
    match event.get("subtype"):
        case "message_deleted":
            await inbound.on_delete(MessageRef(community, channel_id, event["deleted_ts"]))
        # A deleted post that has replies is changed into a placeholder instead.
        case "message_changed" if event["message"].get("subtype") == "tombstone":
            await inbound.on_delete(MessageRef(community, channel_id, event["message"]["ts"]))
        case "message_changed" if _is_edit(event):
            await inbound.on_edit(read_message(community, channel_id, event["message"]))
        case _ if is_post(event):
            await inbound.on_message(read_message(community, channel_id, event))


def _is_edit(event: Json) -> bool:
    """Slack reports unfurls and new thread replies as changes too."""
    message, previous = event["message"], event.get("previous_message")
    if not is_post(message):
        return False
    return written_text(message) != written_text(previous) if previous else "edited" in message
