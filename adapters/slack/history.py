"""Reads what was posted in a channel and its threads, within Slack's rate limit."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from datetime import datetime
from functools import partial

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack.errors import core_errors, unless_refused
from adapters.slack.messages import is_post, read_message
from adapters.slack.text import Json
from core.chat.message import Community, Message

# Slack allows about 50 calls a minute. This leaves some for finding cards and quoted posts.
CALL_SECONDS = 1.5
PAGE_SIZE = 200
# Replies are found only through a thread's first post, which may be older than the gap.
EARLIER_POSTS_SEARCHED = 200


class History:
    def __init__(self, client: AsyncWebClient) -> None:
        self._client = client
        self._next_call_at = 0.0

    async def read(
        self, community: Community, channel_id: str, after: datetime
    ) -> AsyncGenerator[list[Message]]:
        oldest = f"{after.timestamp():.6f}"

        def is_new(ts: str) -> bool:
            return float(ts) >= float(oldest)

        def posts(page: list[Json]) -> list[Message]:
            new = (payload for payload in page if is_new(payload["ts"]) and is_post(payload))
            return [read_message(community, channel_id, payload) for payload in new]

        threads: list[tuple[float, str]] = []
        earlier = 0
        async for page in self._pages(partial(self._channel_page, channel_id)):
            yield posts(page)
            threads += [
                (float(first["latest_reply"]), first["ts"])
                for first in page
                if is_new(first.get("latest_reply", "0"))
            ]
            earlier += sum(not is_new(payload["ts"]) for payload in page)
            if earlier >= EARLIER_POSTS_SEARCHED:
                break
        for _, ts in sorted(threads, reverse=True):
            with unless_refused("thread_not_found"):
                async for page in self._pages(partial(self._thread_page, channel_id, ts, oldest)):
                    yield posts([reply for reply in page if reply["ts"] != ts])

    async def _pages(
        self, fetch: Callable[[str | None], Awaitable[AsyncSlackResponse]]
    ) -> AsyncIterator[list[Json]]:
        cursor = None
        while True:
            await self._wait_for_turn()
            with core_errors():
                answer = await fetch(cursor)
            yield answer.get("messages") or []
            if not (cursor := (answer.get("response_metadata") or {}).get("next_cursor")):
                return

    async def _channel_page(self, channel_id: str, cursor: str | None) -> AsyncSlackResponse:
        return await self._client.conversations_history(
            channel=channel_id, limit=PAGE_SIZE, cursor=cursor
        )

    async def _thread_page(
        self, channel_id: str, ts: str, oldest: str, cursor: str | None
    ) -> AsyncSlackResponse:
        return await self._client.conversations_replies(
            channel=channel_id, ts=ts, oldest=oldest, inclusive=True, limit=PAGE_SIZE, cursor=cursor
        )

    async def _wait_for_turn(self) -> None:
        turn = max(self._next_call_at, time.monotonic())
        self._next_call_at = turn + CALL_SECONDS
        await asyncio.sleep(turn - time.monotonic())
