"""Private replies, which Slack lets us send only by a route that it hands out."""

import json
import re
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field
from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.cards import card_payload
from adapters.slack.clients import webhook_client
from adapters.slack.errors import SlackGoneError, core_errors, error_for
from adapters.slack.text import Json
from core.chat.card import Card
from core.chat.platform import ReplyToken

REPLY_LIFETIME = timedelta(minutes=30)


class ReplyRoute(BaseModel):
    """The way back to one member. It travels in reply tokens and in forms' private metadata."""

    model_config = ConfigDict(frozen=True)

    channel_id: str
    member_id: str
    # Without one, replies go through chat.postEphemeral.
    response_url: str | None = Field(repr=False)
    # `replace_original` acts on the message that was clicked, even one that everyone sees.
    replaces: bool = False
    thread_ts: str | None = None
    expires_at: datetime = Field(default_factory=lambda: datetime.now(UTC) + REPLY_LIFETIME)

    def token(self) -> ReplyToken:
        return ReplyToken(self.model_dump_json(), self.expires_at)

    def without_url(self) -> "ReplyRoute":
        return ReplyRoute(
            channel_id=self.channel_id,
            member_id=self.member_id,
            response_url=None,
            thread_ts=self.thread_ts,
        )


async def send_reply(client: AsyncWebClient, route: ReplyRoute, card: Card) -> None:
    if datetime.now(UTC) >= route.expires_at:
        raise SlackGoneError("expired_url")
    payload: Json = card_payload(card) | {"thread_ts": route.thread_ts}
    with core_errors():
        if route.response_url is None:
            await client.chat_postEphemeral(
                channel=route.channel_id, user=route.member_id, **payload
            )
            return
        answer = await webhook_client(route.response_url).send_dict(
            payload | {"response_type": "ephemeral", "replace_original": route.replaces}
        )
    code = _error_code(answer.body)
    if code == "invalid_blocks":
        # Slack documents rich text for messages, and says nothing of it for response URLs.
        await send_reply(client, route.without_url(), card)
    elif answer.status_code != 200 or code is not None:
        raise error_for(answer.status_code, code)


def _error_code(body: str) -> str | None:
    """A response URL answers with a bare word or with JSON, depending on its kind."""
    try:
        answer = json.loads(body)
    except ValueError:
        return body if body != "ok" and re.fullmatch(r"[a-z_]{1,60}", body) else None
    return answer.get("error") if isinstance(answer, dict) else None
