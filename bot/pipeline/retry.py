"""Takes failed posts, rewrites and explanations through their stages again.

A row stays marked as failed until its new result is stored, so a running bot never takes it too.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from sqlmodel import Session

from bot.pipeline.attempt import ModelWork
from bot.pipeline.explaining import explain_case
from bot.pipeline.rewriting import rewrite_case
from bot.pipeline.scoring import score_post, score_report
from bot.wiring import Toolkit
from core.errors import ProviderError
from core.message import Community, MessageRef
from core.scanned import FILE_PLATFORM
from storage import cases, communities, explanations, pending
from storage.tables import Case, Outcome, PendingPost, RewriteState
from storage.tables.explained import ExplanationState

Row = TypeVar("Row", PendingPost, Case)


@dataclass(frozen=True)
class Retried:
    stage: Literal["score", "rewrite", "explain"]
    ref: MessageRef
    outcome: Outcome | RewriteState | ExplanationState
    case: Case | None = None
    failure: str | None = None


class Retry:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._database = toolkit.database
        self._work = ModelWork(toolkit, waits_for_provider=False)

    async def within(self, community: Community) -> AsyncGenerator[Retried]:
        """Raises `ProviderError` once the provider proves to be out."""
        # Cases first, or a rewrite that follows a new score and fails would be tried twice.
        async for retried in self._each(community, cases.failed, self._retry_case):
            yield retried
        async for retried in self._each(community, explanations.failed, self._retry_explanation):
            yield retried
        async for retried in self._each(community, pending.failed, self._retry_post):
            yield retried

    async def _each(
        self,
        community: Community,
        page_of: Callable[[Session, Community, int, int], list[Row]],
        retry: Callable[[Row], Awaitable[Retried]],
    ) -> AsyncGenerator[Retried]:
        after_id, width = 0, self._toolkit.gate.width
        while page := await self._database.read(page_of, community, after_id, width):
            after_id = page[-1].id
            results = await asyncio.gather(*map(retry, page), return_exceptions=True)
            for result in results:
                if isinstance(result, Retried):
                    yield result
            for result in results:
                if isinstance(result, BaseException):
                    raise result
            if self._work.outage:
                raise ProviderError(self._work.outage)

    async def _retry_post(self, post: PendingPost) -> Retried:
        policy = await self._database.read(
            communities.policy_for, post.community, post.home_channel_id
        )
        is_live = post.platform != FILE_PLATFORM
        scored = await score_post(
            self._work, post, threshold=policy.threshold, reply_to=None, is_live=is_live
        )
        if scored.case and not is_live:
            # No bot will ever come for a file's case.
            case = await rewrite_case(self._work, scored.case)
            return Retried("score", post.ref, scored.outcome, case, case.rewrite_failure)
        return Retried("score", post.ref, scored.outcome, scored.case, scored.failure)

    async def _retry_case(self, failed: Case) -> Retried:
        # Only in this copy.
        failed.rewrite_state = RewriteState.WAITING
        if failed.is_scored:
            case = await rewrite_case(self._work, failed)
            return Retried("rewrite", case.ref, case.rewrite_state, case, case.rewrite_failure)
        case = await score_report(self._work, failed)
        outcome = Outcome.SCORED if case.is_scored else Outcome.FAILED
        return Retried("score", case.ref, outcome, case, case.rewrite_failure)

    async def _retry_explanation(self, failed: Case) -> Retried:
        # Only in this copy.
        failed.explanation_state = ExplanationState.WAITING
        case, failure = await explain_case(self._work, failed)
        outcome = case.explanation_state or ExplanationState.FAILED
        return Retried("explain", case.ref, outcome, case, failure)
