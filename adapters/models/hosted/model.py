"""Scores, writes and chooses with a hosted model."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar
from weakref import WeakSet

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_result,
    stop_after_attempt,
    wait_random_exponential,
)

from adapters.models.hosted import replies
from adapters.models.hosted.endpoint import Endpoint, close_connections, usage_of
from adapters.models.hosted.failures import Failure, diagnose
from adapters.models.hosted.listing import estimate
from adapters.models.hosted.replies import RUBRIC, Reply, ReplyFormat
from core.compass import Position, Score
from core.errors import BadReplyError, ProviderError
from core.models import Pick, Post, Prompt, Reasoning
from core.usage import Meter, Usage

MAX_WAIT_SECONDS = 20.0
# A short answer still needs room for its JSON.
_MIN_REPLY_TOKENS = 1024
# After this many in a row, asking again is more likely to cost than to help.
_BAD_REPLIES_RETRIED = 6
_backoff = wait_random_exponential(multiplier=0.5, max=MAX_WAIT_SECONDS)
_sleep = asyncio.sleep


class _CutOffError(BadReplyError):
    """The same cap would only cut the reply off again."""


class HostedModel:
    deterministic = False
    # litellm's connections are shared, so only the last model to close may close them.
    _open: ClassVar[WeakSet["HostedModel"]] = WeakSet()

    def __init__(
        self,
        name: str,
        *,
        api_base: str | None = None,
        timeout_seconds: float = 60,
        concurrency: int = 8,
        attempts: int = 3,
        retry_timeouts: bool = True,
        variables: str = "POLQUAD",
        reasoning: Reasoning = Reasoning.OFF,
    ) -> None:
        """`variables` is what the names of this model's settings start with, for errors."""
        self.name = name
        self.prompt_version = RUBRIC.version
        self._endpoint = Endpoint(name, api_base, timeout_seconds, variables, reasoning)
        self._slots = asyncio.Semaphore(concurrency)
        self._attempts = attempts
        self._retry_timeouts = retry_timeouts
        self._variables = variables
        # One request's Retry-After binds all of them.
        self._not_before = 0.0
        self._why_not = ""
        self._bad_replies = 0
        self._tasks: set[asyncio.Task[Any]] = set()
        self._open.add(self)

    async def score(self, posts: Sequence[Post], meter: Meter) -> list[Score]:
        prompts = [
            RUBRIC.fill(post=post.text, reply_to=post.reply_to or "", temperature=0)
            for post in posts
        ]
        return [reply.score for reply in await self._ask_all(prompts, replies.SCORE, meter)]

    async def locate(self, prompt: Prompt, meter: Meter) -> Position:
        """Ask for a position under a rubric other than our own."""
        [reply] = await self._ask_all([prompt], replies.POSITION, meter)
        return Position(reply.x, reply.y)

    async def write(self, prompts: Sequence[Prompt], meter: Meter) -> list[str]:
        return [reply.text for reply in await self._ask_all(prompts, replies.TEXT, meter)]

    async def choose(
        self, prompts: Sequence[Prompt], options: Sequence[str], meter: Meter
    ) -> list[Pick]:
        choices = await self._ask_all(prompts, replies.choice(options), meter)
        return [Pick(choice.answer) for choice in choices]

    async def close(self) -> None:
        await _cancel(list(self._tasks))
        self._open.discard(self)
        if not self._open:
            await close_connections()

    async def _ask_all(
        self, prompts: Sequence[Prompt], form: ReplyFormat[Reply], meter: Meter
    ) -> list[Reply]:
        tasks = [asyncio.create_task(self._ask(prompt, form, meter)) for prompt in prompts]
        self._tasks.update(tasks)
        try:
            return await asyncio.gather(*tasks)
        finally:
            self._tasks.difference_update(tasks)
            await _cancel(tasks)

    async def _ask(self, prompt: Prompt, form: ReplyFormat[Reply], meter: Meter) -> Reply:
        retrying = AsyncRetrying(
            retry=retry_if_result(self._is_worth_retrying),
            stop=stop_after_attempt(self._attempts),
            wait=_wait_seconds,
            retry_error_callback=_last_failure,
        )
        cap = max(prompt.max_tokens, _MIN_REPLY_TOKENS)

        async def attempt() -> Reply | Failure:
            nonlocal cap
            result = await self._attempt(replace(prompt, max_tokens=cap), form, meter)
            if isinstance(result, Failure) and isinstance(result.error, _CutOffError):
                cap *= 2
            return result

        result: Reply | Failure = await retrying(attempt)
        if isinstance(result, Failure):
            raise result.error
        return result

    def _is_worth_retrying(self, result: object) -> bool:
        if not isinstance(result, Failure) or (result.is_timeout and not self._retry_timeouts):
            return False
        return result.may_pass and (result.retry_after_seconds or 0) <= MAX_WAIT_SECONDS

    async def _attempt(
        self, prompt: Prompt, form: ReplyFormat[Reply], meter: Meter
    ) -> Reply | Failure:
        # Failures are returned, so that no error of ours chains to one that quotes the text.
        messages = form.messages(prompt)
        sent = [message["content"] for message in messages]
        async with self._slots:
            if (wait := self._not_before - time.monotonic()) > MAX_WAIT_SECONDS:
                return Failure(ProviderError(self._why_not, retry_after_seconds=wait))
            if wait > 0:
                await _sleep(wait)
            try:
                response = await self._endpoint.send(
                    messages=messages,
                    response_format=form.response_format,
                    temperature=prompt.temperature,
                    max_tokens=prompt.max_tokens,
                )
            except asyncio.CancelledError:
                meter.add(estimate(self.name, sent))
                raise
            except Exception as error:  # litellm's errors have no parent of their own.
                failure = diagnose(error, self.name, self._variables)
                meter.add(estimate(self.name, sent) if failure.is_timeout else Usage(calls=1))
                if asked := failure.retry_after_seconds:
                    self._not_before = max(self._not_before, time.monotonic() + asked)
                    self._why_not = str(failure.error)
                return failure
        usage = usage_of(response)
        meter.add(usage if usage.tokens else estimate(self.name, sent))
        try:
            reply = form.parse(_content(response))
        except BadReplyError as error:
            self._bad_replies += not isinstance(error, _CutOffError)
            # The provider is well, so there is nothing to wait for.
            return Failure(error, self._bad_replies < _BAD_REPLIES_RETRIED, retry_after_seconds=0)
        self._bad_replies = 0
        return reply


def _content(response: Any) -> str:
    choice = response.choices[0] if response.choices else None
    if choice and choice.finish_reason == "length":
        raise _CutOffError("The model's reply was cut off.")
    if not choice or not choice.message.content or choice.finish_reason == "content_filter":
        raise BadReplyError("The model refused the text or gave an empty reply.")
    return str(choice.message.content)


def _last_failure(state: RetryCallState) -> Failure:
    assert state.outcome is not None
    failure: Failure = state.outcome.result()
    return failure


def _wait_seconds(state: RetryCallState) -> float:
    asked = _last_failure(state).retry_after_seconds
    if asked is None:
        return _backoff(state)
    # The jitter keeps a batch from coming back all at once.
    return min(asked + min(asked, _backoff(state)), MAX_WAIT_SECONDS)


async def _cancel(tasks: Sequence[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
