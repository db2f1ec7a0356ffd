"""The second stage: score a pending post, and open or update its case."""

import asyncio
from dataclasses import dataclass

from sqlmodel import Session

from bot.gate import Priority
from bot.models import Deployment
from bot.pipeline.attempt import ModelWork, Tried
from bot.pipeline.deferring import defer_under_backlog
from bot.pipeline.placement import copy_hash, place
from bot.wiring import Toolkit
from core.compass import Score
from core.usage import Meter
from storage import cases, member_reports, pending, receipts
from storage.tables import Case, Outcome, PendingPost


@dataclass(frozen=True)
class Scored:
    outcome: Outcome
    score: Score | None = None
    # The case that this score opened or changed.
    case: Case | None = None
    failure: str | None = None


async def score_post(
    work: ModelWork,
    post: PendingPost,
    *,
    threshold: float,
    reply_to: str | None,
    is_live: bool = False,
    after: asyncio.Event | None = None,
) -> Scored:
    """The score is made at once, but recorded only `after` that event."""
    toolkit = work.toolkit

    async def score(chosen: Deployment, meter: Meter) -> Score:
        glance = await asyncio.to_thread(chosen.calculator.glance, post.text)
        context = toolkit.recent.context(post.ref, reply_to) if glance.needs_context else reply_to
        return await chosen.calculator.score(post.text, meter, reply_to=context, near=[threshold])

    tried = await work.attempt(post.community, Priority.SCORING, score)
    if after:
        await after.wait()
    return await toolkit.database.write(
        record_score, toolkit, post, tried, threshold=threshold, reply_to=reply_to, is_live=is_live
    )


def record_score(
    session: Session,
    toolkit: Toolkit,
    post: PendingPost,
    tried: Tried[Score],
    *,
    threshold: float,
    reply_to: str | None,
    is_live: bool,
) -> Scored:
    """A live post's new case is given a card or a place in a digest, by its channel's policy."""
    score, calculator = tried.value, tried.calculator
    flagged = score is not None and score.is_flagged(threshold)
    outcome = Outcome.FLAGGED if flagged else Outcome.SCORED if score else Outcome.FAILED
    current = pending.get(session, post.community, post.id)
    if current is None:
        # It was edited or deleted meanwhile, so nothing is kept.
        return Scored(outcome, score, failure=tried.failure)
    receipts.settle(session, post.ref, outcome, score, calculator.version)
    if score is None:
        current.failure = tried.failure
        return Scored(outcome, failure=tried.failure)
    is_new = cases.for_message(session, post.ref) is None
    case = cases.record_score(
        session,
        current,
        score,
        flagged=flagged,
        # The quoted author may have been erased meanwhile.
        reply_to=reply_to if current.reply_to_id == post.reply_to_id else None,
        model=calculator.model,
        prompt_version=calculator.prompt_version,
        usage=tried.usage,
    )
    session.delete(current)
    if case and is_live:
        case.text_hash = copy_hash(toolkit.database, post.text)
        if is_new:
            place(session, case)
            defer_under_backlog(session, case, toolkit.settings)
    return Scored(outcome, score, case)


async def score_report(work: ModelWork, case: Case) -> Case:
    """Score a post that a member sent in, and return its case as it then stands."""
    text = case.text
    if not case.needs_score or text is None:
        return case
    tried = await work.attempt(
        case.community,
        Priority.SCORING,
        lambda chosen, meter: chosen.calculator.score(text, meter, reply_to=case.reply_to_text),
    )
    updated = await work.toolkit.database.write(
        member_reports.record_score,
        case,
        tried.value,
        failure=tried.failure,
        model=tried.calculator.model,
        prompt_version=tried.calculator.prompt_version,
        usage=tried.usage,
    )
    return updated or case
