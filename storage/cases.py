"""Cases. Whatever changes what a card shows also raises the case's `version`."""

from sqlmodel import Session, col

from core.compass import Score
from core.message import Community, MessageRef
from core.result import Neutralization
from core.usage import Usage
from storage import decisions
from storage.case_filter import ANY_CASE, CaseFilter
from storage.columns import now
from storage.tables import (
    AppealState,
    Case,
    Origin,
    PendingPost,
    PostState,
    ReviewStatus,
    RewriteState,
    SuggestionState,
)
from storage.tables.case import LIVE
from storage.tables.explained import ExplanationState
from storage.tables.post import PostData

# `Case.is_live`, as a query.
STANDING = (
    col(Case.post_state) == PostState.FLAGGED,
    col(Case.status).in_(LIVE),
    col(Case.text).is_not(None),
)
REWRITABLE = (*STANDING, col(Case.is_scored).is_(True))


def get(session: Session, community: Community, case_id: int) -> Case | None:
    return session.exec(Case.of(community).where(Case.id == case_id)).first()


def for_message(session: Session, ref: MessageRef) -> Case | None:
    return session.exec(
        Case.of(ref.community).where(Case.channel_id == ref.channel_id, Case.message_id == ref.id)
    ).first()


def page(
    session: Session,
    community: Community,
    *,
    after_id: int,
    limit: int,
    matching: CaseFilter = ANY_CASE,
) -> list[Case]:
    later = Case.of(community).where(Case.id > after_id, *matching.conditions())
    return list(session.exec(later.order_by(col(Case.id)).limit(limit)))


def needing_score(session: Session, community: Community, limit: int) -> list[Case]:
    unscored = Case.of(community).where(
        Case.rewrite_state == RewriteState.WAITING,
        col(Case.text).is_not(None),
        ~col(Case.is_scored),
    )
    return list(session.exec(unscored.order_by(col(Case.id)).limit(limit)))


def needing_rewrite(
    session: Session, community: Community, limit: int, are_requested: bool = False
) -> list[Case]:
    """Either those that moderators asked for or the others, worst first."""
    waiting = Case.of(community).where(
        *REWRITABLE,
        Case.rewrite_state == RewriteState.WAITING,
        Case.is_rewrite_requested == are_requested,
    )
    worst_first = waiting.order_by(col(Case.magnitude).desc(), col(Case.id))
    return list(session.exec(worst_first.limit(limit)))


def failed(session: Session, community: Community, after_id: int, limit: int) -> list[Case]:
    """Standing cases whose rewrite failed, or whose score did after a member sent them in."""
    later = Case.of(community).where(
        *STANDING, Case.rewrite_state == RewriteState.FAILED, Case.id > after_id
    )
    return list(session.exec(later.order_by(col(Case.id)).limit(limit)))


def record_score(
    session: Session,
    post: PendingPost,
    score: Score,
    *,
    flagged: bool,
    reply_to: str | None,
    model: str,
    prompt_version: str,
    usage: Usage,
) -> Case | None:
    """Open a case for a flagged post, or bring the case that it already has up to date."""
    case = for_message(session, post.ref)
    if case is None:
        if not flagged:
            return None
        case = Case.model_validate(post.model_dump(include=set(PostData.model_fields)))
        session.add(case)
    elif case.post_state is PostState.DELETED:
        return case
    elif case.text != post.text:
        # The receipt, which numbers revisions, may have expired since the last one.
        case.revision = max(case.revision + 1, post.revision)
        case.explanation = None
        if flagged:
            _ask_again(session, case)
    elif flagged:
        # A member's report only got there first, so this is not a miss.
        case.origin = Origin.FLAG
    basis = (post.text, model, prompt_version, score.abusive)
    outdated = basis != (case.text, case.model, case.prompt_version, case.abusive)
    case.text, case.reply_to_text = post.text, reply_to
    case.reply_to_author_id = post.reply_to_author_id
    set_score(case, score, model, prompt_version)
    # A reported post did not need the threshold to come here, so cannot leave by it.
    stands = flagged or case.origin is Origin.REPORT
    case.post_state = PostState.FLAGGED if stands else PostState.CLEARED
    case.version += 1
    add_usage(case, usage)
    if outdated:
        reset_rewrite(case)
    session.flush()
    return case


def set_score(case: Case, score: Score, model: str, prompt_version: str) -> None:
    case.x, case.y, case.magnitude = score.position.x, score.position.y, score.magnitude
    case.abusive, case.threat, case.is_scored = score.abusive, score.threat, True
    case.model, case.prompt_version = model, prompt_version


def request_rewrite(session: Session, community: Community, case_id: int) -> Case | None:
    if case := get(session, community, case_id):
        reset_rewrite(case)
        case.is_rewrite_requested = True
        case.version += 1
    return case


def record_rewrite(
    session: Session,
    community: Community,
    started_from: Case,
    *,
    result: Neutralization | None,
    failure: str | None,
    rewriter: str,
    usage: Usage,
) -> Case | None:
    """Keep a result or a failure, unless the case has moved on since the work began."""
    case = get(session, community, started_from.id)
    if case is None:
        return None
    add_usage(case, usage)
    if case.rewrite_attempt != started_from.rewrite_attempt or case.result:
        return case
    case.rewrite_state = RewriteState(result.verdict) if result else RewriteState.FAILED
    case.result, case.rewrite_failure, case.rewriter = result, failure, rewriter
    # The report sets these beside the case's own score, so they must be on its scale.
    if result and result.best and not case.other_rewriting_model:
        case.rewrite_x, case.rewrite_y = result.best.score.position.x, result.best.score.position.y
    case.version += 1
    return case


def mark_deleted(session: Session, ref: MessageRef) -> Case | None:
    case = for_message(session, ref)
    if case and case.post_state is not PostState.DELETED:
        case.post_state = PostState.DELETED
        case.version += 1
    return case


def anonymise(case: Case) -> None:
    """Leave a closed case with no author and no words, for erasure and expiry.

    Its jobs find nothing left to do, and delivery takes the quotes off its cards.
    """
    case.text = case.reply_to_text = case.suggestion_text = case.result = case.text_hash = None
    case.explanation = case.explanation_state = None
    case.author_id = case.author_name = case.reply_to_author_id = None
    case.link = case.rewrite_failure = case.decider_id = case.decider_name = None
    # The message's id would lead back to its author, and on Slack its exact time is that id.
    case.message_id = f"anonymous-{case.id}"
    # A quarter of an hour lies within one day in every time zone.
    quarter = case.sent_at.minute // 15 * 15
    case.sent_at = case.sent_at.replace(minute=quarter, second=0, microsecond=0)
    if case.status in (ReviewStatus.OPEN, ReviewStatus.RECORDED):
        case.status = ReviewStatus.CLOSED
    if case.appeal_state is AppealState.OPEN:
        case.appeal_state = AppealState.LAPSED
    if case.suggestion_state is SuggestionState.WAITING:
        case.suggestion_state = SuggestionState.INBOX
    case.owes_appeal_outcome = False
    case.rewrite_attempt += 1
    case.version += 1


def reset_rewrite(case: Case) -> None:
    """Ask for a new rewrite, and for an explanation if the case has none."""
    if case.explanation is None:
        case.explanation_state = ExplanationState.WAITING
    case.rewrite_state = RewriteState.ABUSIVE if case.abusive else RewriteState.WAITING
    case.rewrite_attempt += 1
    case.is_rewrite_requested = False
    case.result = case.rewriter = case.rewrite_failure = case.rewrite_x = case.rewrite_y = None


def add_usage(case: Case, usage: Usage) -> None:
    total = case.usage + usage
    case.calls, case.cost_usd = total.calls, total.cost_usd
    case.input_tokens, case.output_tokens = total.input_tokens, total.output_tokens


def _ask_again(session: Session, case: Case) -> None:
    """New text is flagged, and the old text's dismissal, lapse or fix does not cover it."""
    if case.status in (ReviewStatus.DISMISSED, ReviewStatus.LAPSED):
        decisions.reopen(session, case, None, "the post was edited")
    elif case.post_state is PostState.CLEARED:
        case.reopened_at = now()
