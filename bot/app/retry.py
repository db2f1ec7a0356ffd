"""Takes failed posts and rewrites through their stages again.

A row stays marked as failed until its new result is stored, so a running bot never takes it too.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from bot.chat.assessing import context_in
from bot.features.flagging.rewriting import rewrite_case
from bot.jobs.attempts import ModelWork
from bot.live_path import assess_reported, assess_waiting
from bot.runtime import Runtime, open_runtime
from bot.settings import Settings
from bot.terminal import complain, one_line, remark, write, write_json
from core.chat.message import FILE_PLATFORM, Community, MessageRef
from core.errors import BudgetError, PolquadError, ProviderError
from storage import communities
from storage.tables import Case, Origin, Outcome, PendingPost, RewriteState

Row = TypeVar("Row", PendingPost, Case)


@dataclass(frozen=True)
class Retried:
    stage: Literal["score", "rewrite"]
    ref: MessageRef
    outcome: Outcome | RewriteState
    case: Case | None = None
    failure: str | None = None


class Retry:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._work = ModelWork(runtime, waits_for_provider=False)

    async def within(self, community: Community) -> AsyncGenerator[Retried]:
        """Raises `ProviderError` once the provider proves to be out."""
        # Cases first, or a rewrite that follows a new score and fails would be tried twice.
        rewrites = Case.is_live & (Case.rewrite_state == RewriteState.FAILED)
        # An unscored case is tried again with its post.
        rewrites &= Case.origin != Origin.UNSCORED
        async for retried in self._each(community, Case, rewrites, self._retry_case):
            yield retried
        unscored = ~PendingPost.needs_score
        async for retried in self._each(community, PendingPost, unscored, self._retry_post):
            yield retried

    async def _each(
        self,
        community: Community,
        table: type[Row],
        has_failed: object,
        retry: Callable[[Row], Awaitable[Retried]],
    ) -> AsyncGenerator[Retried]:
        after_id, width = 0, self._runtime.gate.width
        while page := await self._database.read(
            table.first, community, width, has_failed, table.id > after_id
        ):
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
        policy = policy if post.community.is_in_chat else self._runtime.for_operator(policy)
        context = context_in(self._database, post.community)
        scored = await assess_waiting(self._work, post, policy, context)
        if scored.case and scored.case.is_scored and not post.community.is_in_chat:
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
        case = await assess_reported(self._work, failed)
        outcome = Outcome.SCORED if case.is_scored else Outcome.FAILED
        return Retried("score", case.ref, outcome, case, case.rewrite_failure)


async def retry_all(settings: Settings, *, as_json: bool) -> bool:
    """Whether no failure is left."""
    tried = failed = capped = 0
    changes_chat = False
    async with open_runtime(settings) as runtime:
        retry = Retry(runtime)
        for row in await runtime.database.read(communities.present):
            try:
                async for retried in retry.within(row.community):
                    (_write_record if as_json else _write_line)(retried)
                    tried, failed = tried + 1, failed + bool(retried.failure)
                    changes_chat |= bool(retried.case) and row.platform != FILE_PLATFORM
            except BudgetError as error:
                capped += 1
                complain(f"{row.platform}:{row.community_id} was left unfinished. {error}")
            except ProviderError as error:
                raise PolquadError(f"Stopped. {error} Run the same command to resume.") from None
        await runtime.database.flush_log()
    say = remark if as_json else write
    if tried:
        say(f"Retried {tried:,}: {tried - failed:,} succeeded, {failed:,} failed again.")
    elif not capped:
        say("Nothing has failed.")
    if changes_chat:
        say("The bot brings the cards up to date within a minute, or when it next starts.")
    return not (failed or capped)


def _write_record(retried: Retried) -> None:
    ref, case = retried.ref, retried.case
    write_json(
        {
            "stage": retried.stage,
            "platform": ref.community.platform,
            "community": ref.community.id,
            "channel": ref.channel_id,
            "message": ref.id,
            "case": case.id if case else None,
            "outcome": retried.outcome,
            "rewrite": case.rewrite if case else None,
            "error": retried.failure,
        }
    )


def _write_line(retried: Retried) -> None:
    ref, case = retried.ref, retried.case
    subject = f"case {case.id}" if case else f"message {ref.id}"
    place = f"{ref.community.platform}:{ref.community.id}"
    outcome = retried.outcome.replace("_", " ")
    write(one_line(f"{place}, {subject}, {retried.stage}: {outcome}. {retried.failure or ''}"))
