"""Scores a post, opens or updates its case, and decides where moderators will see it."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from bot.chat.context import replied_to
from bot.jobs.attempts import ModelWork, Tried
from bot.jobs.tasks import JobContext
from bot.llm.gate import Priority
from bot.llm.models import Deployment
from bot.runtime import Runtime
from bot.settings import Settings
from core.cleaning import clean
from core.clock import now
from core.compass import Score
from core.policy import Mode
from core.usage import Meter
from storage import cases, communities
from storage.cases import cards, changes
from storage.db.database import Database
from storage.intake import pending, receipts
from storage.tables import Case, Outcome, PendingPost, ReviewStatus, RewriteState

# The span of the cap on cards, of the search for copies, and of one digest.
FLOOD_WINDOW = timedelta(hours=1)

# A community is behind while this many other posts and rewrites are waiting.
BEHIND_FROM = 10


@dataclass(frozen=True)
class Scored:
    outcome: Outcome
    score: Score | None = None
    # The case that this score opened or changed.
    case: Case | None = None
    failure: str | None = None


async def score_live_post(context: JobContext, post: PendingPost) -> str | None:
    database = context.database
    policy = await database.read(communities.policy_for, post.community, post.home_channel_id)
    if answered := await replied_to(context.platform, post.ref, post.reply_to_id):
        # Before the model is asked, so that an erasure meanwhile finds the quote.
        await database.write(pending.note_quoted_author, post, answered.author.id)
    reply_to = answered.text if answered else None
    scored = await score_post(
        context.work, post, threshold=policy.threshold, reply_to=reply_to, is_live=True
    )
    return scored.failure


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
    runtime = work.runtime

    async def score(chosen: Deployment, meter: Meter) -> Score:
        glance = await asyncio.to_thread(chosen.calculator.glance, post.text)
        context = runtime.recent.context(post.ref, reply_to) if glance.needs_context else reply_to
        return await chosen.calculator.score(post.text, meter, reply_to=context, near=[threshold])

    tried = await work.attempt(post.community, Priority.SCORING, score)
    if after:
        await after.wait()
    return await runtime.database.write(
        record_score, runtime, post, tried, threshold=threshold, reply_to=reply_to, is_live=is_live
    )


def record_score(
    session: Session,
    runtime: Runtime,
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
    case = changes.record_score(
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
        case.text_hash = copy_hash(runtime.database, post.text)
        if is_new:
            place(session, case)
            defer_under_backlog(session, case, runtime.settings)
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
    updated = await work.runtime.database.write(
        changes.record_report_score,
        case,
        tried.value,
        failure=tried.failure,
        model=tried.calculator.model,
        prompt_version=tried.calculator.prompt_version,
        usage=tried.usage,
    )
    return updated or case


def copy_hash(database: Database, text: str) -> str:
    """The same for texts that differ only in case, spacing, links and mentions."""
    return database.digest("copy", " ".join(clean(text).casefold().split()))


def place(session: Session, case: Case) -> None:
    policy = communities.policy_for(session, case.community, case.home_channel_id)
    if policy.mode is Mode.SHADOW:
        case.status, case.has_card = ReviewStatus.RECORDED, False
        return
    since = now() - FLOOD_WINDOW
    if original := cards.earlier_copy(session, case, since):
        case.has_card, case.digest_id = False, cards.digest_for(session, original, since).id
        original.digest_id = original.digest_id or case.digest_id
        # A raid would otherwise be rewritten hundreds of times. A nudge needs its rewrite.
        if case.needs_rewrite and policy.mode is not Mode.NUDGE:
            case.rewrite_state = RewriteState.ON_REQUEST
    elif cards.cards_before(session, case, since) >= policy.cards_per_hour:
        case.has_card, case.digest_id = False, cards.digest_for(session, case, since).id


def defer_under_backlog(session: Session, new: Case, settings: Settings) -> None:
    if not new.needs_rewrite:
        return
    community = new.community
    rewrites = Case.count(session, community, Case.needs_rewrite)
    if settings.backlog_rewrites == "on_request":
        others = rewrites - 1 + pending.count_unscored(session, community)
        if others >= min(BEHIND_FROM, settings.backlog_limit):
            new.rewrite_state = RewriteState.DEFERRED
    elif rewrites > settings.backlog_limit:
        changes.defer_mildest(session, community, keep=settings.backlog_limit)
