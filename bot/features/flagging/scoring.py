"""Scores a post, and opens or updates its case."""

import asyncio
from dataclasses import dataclass

from sqlmodel import Session

from bot.chat.context import replied_to
from bot.features.flagging.placing import escalate, place
from bot.jobs.attempts import ModelWork, Tried
from bot.jobs.tasks import JobContext
from bot.llm.gate import Priority
from bot.llm.models import Deployment
from bot.runtime import Runtime
from bot.settings import Settings
from core.chat.policy import Policy
from core.compass import Score
from core.text import phrases
from core.text.cleaning import clean
from core.usage import Meter
from storage import cases, communities
from storage.cases import changes, decisions
from storage.db.database import Database
from storage.intake import pending, receipts
from storage.tables import Case, Origin, Outcome, PendingPost, RewriteState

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
    policy = await runtime.database.read(communities.policy_for, post.community)
    text = phrases.without(post.text, policy.allowed_phrases)

    async def score(chosen: Deployment, meter: Meter) -> Score:
        glance = await asyncio.to_thread(chosen.calculator.glance, text)
        context = runtime.recent.context(post.ref, reply_to) if glance.needs_context else reply_to
        return await chosen.calculator.score(text, meter, reply_to=context, near=[threshold])

    tried = await work.attempt(post.community, Priority.SCORING, score, text=post.text)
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
    """A live post's case is then placed. One that the model would not score gets a case too."""
    score, calculator = tried.value, tried.calculator
    current = pending.get(session, post.community, post.id)
    if current is None:
        # It was edited or deleted meanwhile, so nothing is kept.
        return Scored(
            _outcome(score, bool(score and score.is_flagged(threshold))),
            score,
            failure=tried.failure,
        )
    policy = communities.policy_for(session, post.community, post.home_channel_id)
    text_hash, watched = copy_hash(runtime.database, post.text), watched_phrase(post.text, policy)
    origin = (
        Origin.FLAG if score and score.is_flagged(threshold) else Origin.PHRASE if watched else None
    )
    is_threat = score is not None and score.threat
    if origin and not is_threat and decisions.allowed_text(session, post.community, text_hash):
        origin = None
    outcome = _outcome(score, origin is not None)
    receipts.settle(session, post.ref, outcome, score, calculator.version)
    # The quoted author may have been erased meanwhile.
    reply_to = reply_to if current.reply_to_id == post.reply_to_id else None
    earlier = cases.for_message(session, post.ref)
    known_threat = earlier.text if earlier and earlier.threat else None
    if score is None:
        current.failure = tried.failure
        case = changes.record_unscored(session, current, reply_to) if is_live else None
    else:
        case = changes.record_score(
            session,
            current,
            score,
            origin=origin,
            reply_to=reply_to,
            model=calculator.model,
            prompt_version=calculator.prompt_version,
            usage=tried.usage,
        )
        session.delete(current)
    if case and case.text == post.text:
        case.text_hash, case.watched_phrase = text_hash, watched
        if is_live and earlier is None:
            place(session, case, policy)
            defer_under_backlog(session, case, runtime.settings)
        elif is_live and case.text != known_threat:
            escalate(session, case, policy)
    return Scored(outcome, score, case, tried.failure)


def _outcome(score: Score | None, is_flagged: bool) -> Outcome:
    return Outcome.FAILED if score is None else Outcome.FLAGGED if is_flagged else Outcome.SCORED


def watched_phrase(text: str, policy: Policy) -> str | None:
    return phrases.first_in(phrases.without(text, policy.allowed_phrases), policy.watched_phrases)


async def score_report(work: ModelWork, case: Case) -> Case:
    """Score a post that a member sent in, and return its case as it then stands."""
    text = case.text
    if not case.needs_score or text is None:
        return case
    tried = await work.attempt(
        case.community,
        Priority.SCORING,
        lambda chosen, meter: chosen.calculator.score(text, meter, reply_to=case.reply_to_text),
        text=text,
    )

    def record(session: Session) -> Case | None:
        updated = changes.record_report_score(
            session,
            case,
            tried.value,
            failure=tried.failure,
            model=tried.calculator.model,
            prompt_version=tried.calculator.prompt_version,
            usage=tried.usage,
        )
        if updated and updated.text:
            updated.text_hash = copy_hash(work.runtime.database, updated.text)
            policy = communities.policy_for(session, case.community, case.home_channel_id)
            escalate(session, updated, policy)
        return updated

    return await work.runtime.database.write(record) or case


def copy_hash(database: Database, text: str) -> str:
    """The same for texts that differ only in case, spacing, links and mentions."""
    return database.digest("copy", " ".join(clean(text).casefold().split()))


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
