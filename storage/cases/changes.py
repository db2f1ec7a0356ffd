"""What happens to a case without a moderator: its score, rewrite, explanation and expiry."""

from sqlmodel import Session, col

from core.chat.message import Community, Message, MessageRef
from core.clock import now
from core.compass import Score
from core.explaining.explanation import Explanation
from core.rewriting.result import Neutralization
from core.usage import Usage
from storage import cases
from storage.cases import decisions
from storage.columns import text_columns
from storage.tables import (
    UNTIL_ASKED,
    AppealState,
    Case,
    ExplanationState,
    Origin,
    PendingPost,
    PostData,
    PostState,
    ReviewStatus,
    RewriteState,
    SuggestionState,
)

_UNSEEN = (ReviewStatus.LAPSED, ReviewStatus.RECORDED)
_LATER_TEXTS_KEPT = 2


def record_score(
    session: Session,
    post: PendingPost,
    score: Score,
    *,
    origin: Origin | None,
    reply_to: str | None,
    model: str,
    prompt_version: str,
    usage: Usage,
) -> Case | None:
    """Open a case, or bring the post's case up to date. Without an origin it is not flagged."""
    case = cases.for_message(session, post.ref)
    if case is None:
        if origin is None:
            return None
        case = _open(session, post, origin)
    elif case.post_state is PostState.DELETED:
        return case
    add_usage(case, usage)
    if case.text not in (None, post.text):
        _note_edit(case, post)
        if case.is_evidence and score.gravity < case.score.gravity:
            case.edited_text = post.text
            return case
        if case.is_evidence and case.text:
            first, *later = *(case.earlier_texts or ()), case.text
            case.earlier_texts = (first, *later[-_LATER_TEXTS_KEPT:])
        case.explanation = None
        if origin:
            _ask_again(session, case, score)
    elif origin is Origin.FLAG and case.origin is Origin.REPORT:
        # A member's report only got there first, so this is not a miss.
        case.origin = origin
    if origin and case.origin is not Origin.REPORT:
        case.origin = origin
    basis = (post.text, model, prompt_version, score.abusive)
    outdated = basis != (case.text, case.model, case.prompt_version, case.abusive)
    case.text, case.edited_text, case.reply_to_text = post.text, None, reply_to
    case.reply_to_author_id = post.reply_to_author_id
    set_score(case, score, model, prompt_version)
    # A reported post did not need the threshold to come here, so cannot leave by it.
    stands = origin is not None or case.origin is Origin.REPORT
    case.post_state = PostState.FLAGGED if stands else PostState.CLEARED
    if outdated:
        reset_rewrite(case)
    session.flush()
    return case


def record_unscored(session: Session, post: PendingPost, reply_to: str | None) -> Case:
    """What a model refuses to read may be the worst post of all, so moderators are shown it."""
    case = cases.for_message(session, post.ref)
    if case is None:
        case = _open(session, post, Origin.UNSCORED)
        case.text, case.reply_to_text, case.is_scored = post.text, reply_to, False
        case.rewrite_state, case.rewrite_failure = RewriteState.FAILED, post.failure
    elif post.text not in (case.text, case.edited_text):
        _note_edit(case, post)
        case.edited_text, case.post_state = post.text, PostState.FLAGGED
        decisions.reopen(session, case, None, "the post was edited, and could not be scored")
    session.flush()
    return case


def move_to_copy(session: Session, original: MessageRef, copy: Message) -> None:
    """A proxy has sent the post again, and deletes the one that the member wrote."""
    case = cases.for_message(session, original)
    if case and cases.for_message(session, copy.ref) is None:
        case.message_id, case.text, case.link = copy.ref.id, copy.text, None
        case.post_state, case.explanation = PostState.FLAGGED, None
        if case.rewrite_state not in UNTIL_ASKED:
            reset_rewrite(case)


def _open(session: Session, post: PendingPost, origin: Origin) -> Case:
    shared = post.model_dump(include=set(PostData.model_fields) - {"id"})
    case = Case.model_validate(shared | {"origin": origin})
    session.add(case)
    return case


def _note_edit(case: Case, post: PendingPost) -> None:
    if post.text != case.edited_text:
        # The receipt, which numbers revisions, may have expired since the last one.
        case.revision, case.edited_at = max(case.revision + 1, post.revision), now()


def set_score(case: Case, score: Score, model: str, prompt_version: str) -> None:
    case.x, case.y, case.magnitude = score.position.x, score.position.y, score.magnitude
    case.abusive, case.threat, case.is_scored = score.abusive, score.threat, True
    case.model, case.prompt_version = model, prompt_version


def request_rewrite(session: Session, community: Community, case_id: int) -> Case | None:
    if case := cases.get(session, community, case_id):
        reset_rewrite(case)
        case.is_rewrite_requested = True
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
    case = cases.get(session, community, started_from.id)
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
    return case


def mark_deleted(session: Session, ref: MessageRef) -> Case | None:
    case = cases.for_message(session, ref)
    if case:
        case.post_state = PostState.DELETED
    return case


def anonymise(case: Case) -> None:
    """Leave a closed case with no author and no words, for erasure and expiry.

    Its jobs find nothing left to do, and delivery takes the quotes off its cards.
    """
    for column in text_columns(Case.metadata.tables["cases"]):
        setattr(case, column.name, None)
    case.author_id = case.reply_to_author_id = case.decider_id = case.thread_id = None
    case.awaits_erasure = case.awaits_suggestion = case.owes_alarm = False
    case.text_hash = case.link = case.rewrite_failure = case.explanation_state = None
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


def _ask_again(session: Session, case: Case, score: Score) -> None:
    """New text is flagged. No dismissal, lapse or fix covers it, nor any verdict new abuse."""
    is_settled = case.status in (ReviewStatus.DISMISSED, ReviewStatus.LAPSED)
    if is_settled or (case.status is ReviewStatus.CONFIRMED and score.abusive):
        decisions.reopen(session, case, None, "the post was edited")
    elif case.post_state is PostState.CLEARED:
        case.reopened_at = now()


def record_explanation(
    session: Session, started_from: Case, explanation: Explanation | None, usage: Usage
) -> Case | None:
    """Keep an explanation or a failure, unless the text was edited or erased meanwhile."""
    case = cases.get(session, started_from.community, started_from.id)
    if case is None:
        return None
    add_usage(case, usage)
    if case.text == started_from.text and case.explanation is None:
        case.explanation = explanation
        case.explanation_state = (
            ExplanationState.EXPLAINED if explanation else ExplanationState.FAILED
        )
    return case


def defer_mildest(session: Session, community: Community, *, keep: int) -> None:
    """Leave all but the `keep` worst of the waiting rewrites until a moderator asks."""
    unasked = Case.of(community).where(Case.needs_rewrite, ~col(Case.is_rewrite_requested))
    worst_first = unasked.order_by(*cases.WORST_FIRST, col(Case.id))
    for case in session.exec(worst_first.offset(keep)).all():
        case.rewrite_state = RewriteState.DEFERRED


def record_report(session: Session, message: Message, reply_to: Message | None) -> Case:
    """Open a case, or draw attention to the one that the post has. A verdict is left to stand."""
    case = cases.for_message(session, message.ref) or _open_reported(session, message, reply_to)
    if case.status in _UNSEEN:
        decisions.reopen(session, case, None, "sent in by a member")
    if case.status is ReviewStatus.OPEN:
        if case.post_state is PostState.CLEARED:
            case.post_state, case.reopened_at = PostState.FLAGGED, now()
        case.reported_at, case.has_card = now(), True
    return case


def record_report_score(
    session: Session,
    started_from: Case,
    score: Score | None,
    *,
    failure: str | None,
    model: str,
    prompt_version: str,
    usage: Usage,
) -> Case | None:
    """Keep a score or a failure, unless the case has moved on since the work began."""
    case = cases.get(session, started_from.community, started_from.id)
    if case is None or case.is_scored or case.is_anonymous:
        return case
    add_usage(case, usage)
    if score is None:
        case.rewrite_state, case.rewrite_failure = RewriteState.FAILED, failure
        return case
    set_score(case, score, model, prompt_version)
    reset_rewrite(case)
    return case


def _open_reported(session: Session, message: Message, reply_to: Message | None) -> Case:
    ref, author = message.ref, message.author
    case = Case(
        platform=ref.community.platform,
        community_id=ref.community.id,
        channel_id=ref.channel_id,
        message_id=ref.id,
        home_channel_id=message.home_channel_id,
        thread_id=message.thread_id,
        revision=1,
        # A bot cannot be sent a suggestion.
        author_id=None if author.is_bot else author.id,
        author_name=author.name,
        sent_at=message.sent_at,
        text=message.text,
        reply_to_text=reply_to.text if reply_to else None,
        reply_to_author_id=reply_to.author.id if reply_to else None,
        origin=Origin.REPORT,
        is_scored=False,
    )
    session.add(case)
    session.flush()
    return case
