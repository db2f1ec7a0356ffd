"""Slack's HTTP clients, set up so that nothing is sent twice."""

from slack_sdk.http_retry.async_handler import AsyncRetryHandler
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.proxy import proxy_for
from adapters.slack.logs import library_log


def web_client(token: str | None, api_url: str | None) -> AsyncWebClient:
    base_url = api_url or AsyncWebClient.BASE_URL
    client = AsyncWebClient(
        token, base_url=base_url, logger=library_log, retry_handlers=_retry_handlers()
    )
    client.proxy = proxy_for(base_url)
    return client


def webhook_client(url: str) -> AsyncWebhookClient:
    client = AsyncWebhookClient(url, logger=library_log, retry_handlers=_retry_handlers())
    client.proxy = proxy_for(url)
    return client


def _retry_handlers() -> list[AsyncRetryHandler]:
    # A 429 means that nothing happened. The SDK's default, a retry after a dropped
    # connection, could post twice.
    return [AsyncRateLimitErrorRetryHandler(max_retry_count=2)]
