"""The Bolt app: which payload goes where, and when it is acknowledged."""

import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult

from adapters.post_text import slack_text
from adapters.slack.clients import WebClient
from adapters.slack.directory import Directory
from adapters.slack.interactions import Interactions
from adapters.slack.logs import library_log, log
from adapters.slack.messages import is_post, read_message
from adapters.slack.platform import NAME
from adapters.slack.text import Json
from core.chat.message import ChannelRef, Community, Message, MessageRef
from core.chat.platform import Inbound

_ANY = re.compile(".*")
_DIRECT_CHANNEL_TYPES = {"app_home", "im", "mpim"}


def build_app(
    inbound: Inbound,
    interactions: Interactions,
    directory: Directory,
    team_id: str,
    client: WebClient,
) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's own check calls auth.test, and acknowledges the event even when that fails.
        return AuthorizeResult(enterprise_id=None, team_id=team_id)

    def community_of(context: AsyncBoltContext) -> Community:
        return Community(NAME, context.team_id or team_id)

    async def on_event(event: Json, context: AsyncBoltContext) -> None:
        await _deliver(inbound, directory, community_of(context), event)

    def listener(start: Callable[[Community, Json], None]) -> Callable[..., Awaitable[None]]:
        async def on_interaction(ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
            start(community_of(context), body)
            await ack()

        return on_interaction

    async def on_submission(ack: AsyncAck, body: Json, context: AsyncBoltContext) -> None:
        if errors := await interactions.submission(community_of(context), body):
            await ack(response_action="errors", errors=errors)
        else:
            await ack()

    async def on_error(error: Exception) -> BoltResponse:
        log.failure("delivery", error)
        # Anything but a 200 goes unacknowledged, and Slack delivers the event again.
        return BoltResponse(status=500)

    # Bolt would turn on OAuth for the first, and complain of the second.
    with _hidden_variables("SLACK_CLIENT_ID", "SLACK_BOT_TOKEN"):
        app = AsyncApp(
            name="polquad",
            logger=library_log,
            client=client,
            authorize=authorize,
            process_before_response=True,
            ignoring_self_events_enabled=False,
            # Socket Mode payloads are not signed.
            request_verification_enabled=False,
        )
    app.event(_ANY)(on_event)
    app.command(_ANY)(listener(interactions.command))
    app.message_shortcut(_ANY)(listener(interactions.shortcut))
    app.block_action(_ANY)(listener(interactions.click))
    app.view_submission(_ANY)(on_submission)
    app.error(on_error)
    return app


async def _deliver(
    inbound: Inbound, directory: Directory, community: Community, event: Json
) -> None:
    async def read(payload: Json) -> Message:
        return await directory.with_true_author(read_message(community, event["channel"], payload))

    match event["type"], event.get("subtype"):
        case "message", _ if event.get("channel_type") in _DIRECT_CHANNEL_TYPES:
            return
        case "message", "message_deleted":
            await inbound.on_delete(MessageRef(community, event["channel"], event["deleted_ts"]))
        # A deleted post that has replies is changed into a placeholder instead.
        case "message", "message_changed" if event["message"].get("subtype") == "tombstone":
            await inbound.on_delete(MessageRef(community, event["channel"], event["message"]["ts"]))
        case "message", "message_changed" if _is_edit(event):
            await inbound.on_edit(await read(event["message"]))
        case "message", _ if is_post(event):
            await inbound.on_message(await read(event))
        case "channel_deleted" | "group_deleted", _:
            await inbound.on_delete(ChannelRef(community, event["channel"]))
        case "app_uninstalled", _:
            await inbound.on_presence(community, present=False)
        case "tokens_revoked", _:
            log.error("Slack revoked a token. Reinstall the app and set SLACK_BOT_TOKEN again.")


def _is_edit(event: Json) -> bool:
    """Slack reports unfurls and new thread replies as changes too."""
    message, previous = event["message"], event.get("previous_message")
    if not is_post(message):
        return False
    return slack_text(message) != slack_text(previous) if previous else "edited" in message


@contextmanager
def _hidden_variables(*names: str) -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
