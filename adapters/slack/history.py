"""Reads what was posted in a channel and its threads, within Slack's rate limit."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from datetime import datetime
from functools import partial

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.neighbours import neighbours
from adapters.slack.errors import core_errors, unless_refused
from adapters.slack.messages import is_post, read_message
from adapters.slack.text import Json
from core.chat.message import Community, Message, MessageRef

# Slack allows about 50 calls a minute. This leaves some for finding cards and quoted posts.
CALL_SECONDS = 1.5
PAGE_SIZE = 200
# Replies are found only through a thread's first post, which may be older than the gap.
EARLIER_POSTS_SEARCHED = 200
# A channel is read from its newest post back, so what follows a post needs an end.
_SECONDS_AFTER_A_POST = 3600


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


async def posts_around(
    client: AsyncWebClient, ref: MessageRef, thread_id: str | None, before: int, after: int
) -> list[Message]:
    start, end = float(ref.id), float(ref.id) + _SECONDS_AFTER_A_POST
    if thread_id:
        found = await _read_all(client, ref.channel_id, thread_id, float(thread_id), end)
    else:
        with core_errors():
            earlier = await client.conversations_history(
                channel=ref.channel_id, latest=ref.id, limit=PAGE_SIZE
            )
        found = await _read_all(client, ref.channel_id, None, start, end)
        found += earlier.get("messages", [])
    return neighbours(_in_order(ref.community, ref.channel_id, found), ref.id, before, after)


async def posts_between(
    client: AsyncWebClient,
    community: Community,
    channel_id: str,
    thread_id: str | None,
    start: datetime,
    end: datetime,
) -> list[Message]:
    found = await _read_all(client, channel_id, thread_id, start.timestamp(), end.timestamp())
    # A thread's first post comes with any part of the thread.
    return [it for it in _in_order(community, channel_id, found) if start <= it.sent_at <= end]


async def _read_all(
    client: AsyncWebClient, channel_id: str, thread_id: str | None, start: float, end: float
) -> list[Json]:
    """Somebody is waiting for it, so it does not queue behind a catch-up."""
    read = client.conversations_history
    if thread_id:
        read = partial(client.conversations_replies, ts=thread_id)
    with unless_refused("thread_not_found"):
        pages = await read(
            channel=channel_id,
            oldest=f"{start:.6f}",
            latest=f"{end:.6f}",
            inclusive=True,
            limit=PAGE_SIZE,
        )
        return [payload async for page in pages for payload in page["messages"]]
    return []


def _in_order(community: Community, channel_id: str, payloads: list[Json]) -> list[Message]:
    posts = {it["ts"]: read_message(community, channel_id, it) for it in payloads if is_post(it)}
    return sorted(posts.values(), key=lambda post: post.sent_at)
