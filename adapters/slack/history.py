"""Reads what was posted in a channel and its threads, within Slack's rate limit."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from datetime import datetime
from functools import partial

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.neighbours import neighbours
from adapters.slack.clients import SlackClient
from adapters.slack.errors import unless_refused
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

_Reader = Callable[..., Awaitable[AsyncSlackResponse]]


class History:
    def __init__(self, client: SlackClient) -> None:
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
        async for page in self._pages(self._reader(channel_id)):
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
            read_replies = partial(self._reader(channel_id, ts), oldest=oldest, inclusive=True)
            with unless_refused("thread_not_found"):
                async for page in self._pages(read_replies):
                    yield posts([reply for reply in page if reply["ts"] != ts])

    async def around(
        self, ref: MessageRef, thread_id: str | None, before: int, after: int
    ) -> list[Message]:
        start, end = float(thread_id or ref.id), float(ref.id) + _SECONDS_AFTER_A_POST
        found = await self._read_all(ref.channel_id, thread_id, start, end)
        if not thread_id:
            earlier = await self._reader(ref.channel_id)(latest=ref.id)
            found += earlier.get("messages", [])
        return neighbours(_in_order(ref.community, ref.channel_id, found), ref.id, before, after)

    async def between(
        self,
        community: Community,
        channel_id: str,
        thread_id: str | None,
        start: datetime,
        end: datetime,
    ) -> list[Message]:
        found = await self._read_all(channel_id, thread_id, start.timestamp(), end.timestamp())
        # A thread's first post comes with any part of the thread.
        return [it for it in _in_order(community, channel_id, found) if start <= it.sent_at <= end]

    def _reader(self, channel_id: str, thread_id: str | None = None) -> _Reader:
        read: _Reader = self._client.conversations_history
        if thread_id:
            read = partial(self._client.conversations_replies, ts=thread_id)
        return partial(read, channel=channel_id, limit=PAGE_SIZE)

    async def _pages(self, read: _Reader) -> AsyncIterator[list[Json]]:
        """Each call waits for its turn."""
        cursor = None
        while True:
            turn = max(self._next_call_at, time.monotonic())
            self._next_call_at = turn + CALL_SECONDS
            await asyncio.sleep(turn - time.monotonic())
            answer = await read(cursor=cursor)
            yield answer.get("messages") or []
            if not (cursor := (answer.get("response_metadata") or {}).get("next_cursor")):
                return

    async def _read_all(
        self, channel_id: str, thread_id: str | None, start: float, end: float
    ) -> list[Json]:
        """Somebody is waiting for it, so it does not queue behind a catch-up."""
        read = self._reader(channel_id, thread_id)
        with unless_refused("thread_not_found"):
            pages = await read(oldest=f"{start:.6f}", latest=f"{end:.6f}", inclusive=True)
            return [payload async for page in pages for payload in page["messages"]]
        return []


def _in_order(community: Community, channel_id: str, payloads: list[Json]) -> list[Message]:
    posts = {it["ts"]: read_message(community, channel_id, it) for it in payloads if is_post(it)}
    return sorted(posts.values(), key=lambda post: post.sent_at)
