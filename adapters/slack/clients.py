"""Slack's HTTP clients, set up so that nothing is sent twice."""

from collections.abc import Sequence
from typing import Any

from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.proxy import proxy_for
from adapters.slack.errors import core_errors
from adapters.slack.logs import library_log
from core.chat.card import Attachment

# A 429 means that nothing happened. The SDK's default, a retry after a dropped connection, could
# post twice.
_SETTINGS: dict[str, Any] = {
    "logger": library_log,
    "retry_handlers": [AsyncRateLimitErrorRetryHandler(max_retry_count=2)],
}


class WebClient(AsyncWebClient):
    """It raises the SDK's own errors, as Bolt expects."""

    def __init__(self, token: str | None, api_url: str | None) -> None:
        super().__init__(token, base_url=api_url or self.BASE_URL, **_SETTINGS)
        self.proxy = proxy_for(self.base_url)


class SlackClient(WebClient):
    """It raises core errors, except while turning to an answer's next page."""

    async def api_call(self, *args: Any, **kwargs: Any) -> AsyncSlackResponse:
        with core_errors():
            return await super().api_call(*args, **kwargs)

    async def open_direct(self, member_id: str) -> str:
        """The id of the bot's conversation with a member."""
        return str((await self.conversations_open(users=member_id))["channel"]["id"])

    async def upload(self, channel_id: str, files: Sequence[Attachment]) -> list[str]:
        """The files' ids."""
        if not files:
            return []
        uploads = [{"filename": f.filename, "title": f.filename, "file": f.content} for f in files]
        # The bytes themselves go by no API call.
        with core_errors():
            answer = await self.files_upload_v2(channel=channel_id, file_uploads=uploads)
        return [file["id"] for file in answer["files"]]


def webhook_client(url: str) -> AsyncWebhookClient:
    client = AsyncWebhookClient(url, **_SETTINGS)
    client.proxy = proxy_for(url)
    return client
