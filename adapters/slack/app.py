"""The Bolt app: which payload goes where, and when it is acknowledged."""

import os
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.directory import Directory, Identity
from adapters.slack.events import deliver_event
from adapters.slack.interactions import Interactions
from adapters.slack.logs import library_log, log_failure
from adapters.slack.platform import NAME
from adapters.slack.text import Json
from core.chat.message import Community
from core.chat.platform import Inbound

_ANY = re.compile(".*")


def build_app(
    inbound: Inbound,
    interactions: Interactions,
    directory: Directory,
    identity: Identity,
    client: AsyncWebClient,
) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's own check calls auth.test, and acknowledges the event even when that fails.
        return AuthorizeResult(enterprise_id=None, team_id=identity.team_id)

    def community_of(context: AsyncBoltContext) -> Community:
        return Community(NAME, context.team_id or identity.team_id)

    async def on_event(event: Json, context: AsyncBoltContext) -> None:
        await deliver_event(inbound, directory, community_of(context), event)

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
        log_failure("delivery", error)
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


@contextmanager
def _hidden_variables(*names: str) -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
