"""What happens to a case without a moderator: its verdict, rewrite and expiry."""

from dataclasses import replace

from sqlmodel import Session, col

from core.chat.message import Community, Message, MessageRef
from core.clock import now
from core.rewriting.result import Neutralization
from core.scoring.reasons import (
    BY_SCORE,
    EVIDENCE,
    NEVER_LAPSING,
    NEVER_REWRITTEN,
    NO_OFFENCE,
    SENT_IN,
    URGENT,
    Reason,
    gravity,
    in_order,
)
from core.scoring.verdict import Verdict
from core.usage import Usage
from storage import cases
from storage.cases import decisions
from storage.columns import text_columns
from storage.tables import (
    UNTIL_ASKED,
    AppealState,
    Case,
    Origin,
    PendingPost,
    PostData,
    PostState,
    ReviewStatus,
    RewriteState,
    SuggestionState,
    origin_of,
)

_UNSEEN = (ReviewStatus.LAPSED, ReviewStatus.RECORDED)
_LATER_TEXTS_KEPT = 2
_REPORT_NOTES_KEPT = 8


def record_verdict(
    session: Session,
    post: PendingPost,
    verdict: Verdict,
    *,
    reply_to: str | None,
    model: str,
    prompt_version: str,
    usage: Usage,
) -> Case | None:
    """Open a case if the verdict has reasons, or bring the post's case up to date."""
    case = cases.for_message(session, post.ref)
    if (score := verdict.score) is None:
        return _record_unscored(session, case, post, verdict, reply_to)
    if case is None:
        if not verdict.reasons:
            return None
        case = _open(session, post, verdict)
    elif case.post_state is PostState.DELETED:
        return case
    add_usage(case, usage)
    is_softened = case.outlasts_edits and gravity(verdict.reasons) < gravity(case.findings)
    if case.text not in (None, post.text):
        _note_edit(case, post)
        if is_softened or (case.outlasts_edits and not verdict.reasons):
            case.edited_text = post.text
            return case
        if case.is_evidence and not verdict.has(EVIDENCE):
            held = (reason for reason in case.reasons if reason in EVIDENCE)
            verdict = replace(verdict, reasons=in_order([*verdict.reasons, *held]))
        if case.outlasts_edits and case.text:
            first, *later = *(case.earlier_texts or ()), case.text
            case.earlier_texts = (first, *later[-_LATER_TEXTS_KEPT:])
        if verdict.reasons:
            _ask_again(session, case, verdict)
    elif is_softened:
        # The words are those that were flagged, though what went before them may be forgotten.
        case.edited_text = None
        return case
    elif verdict.has(BY_SCORE):
        # If a member's report only got there first, this is not a miss.
        case.origin = Origin.FLAG
    basis = (post.text, model, prompt_version)
    outdated = basis != (case.text, case.model, case.prompt_version)
    case.text, case.edited_text, case.reply_to_text = post.text, None, reply_to
    case.reply_to_author_id = post.reply_to_author_id
    called_for = case.first_rewrite_state
    case.set_score(score, model, prompt_version)
    _set_reasons(case, verdict)
    is_barred = case.has(NEVER_REWRITTEN)
    if outdated or (case.first_rewrite_state is not called_for and (is_barred or not case.result)):
        reset_rewrite(case)
    session.flush()
    return case


def _set_reasons(case: Case, verdict: Verdict) -> None:
    # A post that came here by a report needed no other reason, so cannot leave for lack of one.
    stands = bool(verdict.reasons) or case.origin is Origin.REPORT or case.has(SENT_IN & URGENT)
    reported = SENT_IN.intersection(case.reasons) if stands else ()
    case.reasons = in_order([*verdict.reasons, *reported])
    case.watched_phrase = verdict.watched_phrase
    case.set_causes(verdict)
    if case.post_state is not PostState.DELETED:
        case.post_state = PostState.FLAGGED if stands else PostState.CLEARED
    if verdict.score and verdict.reasons and case.origin is not Origin.REPORT:
        case.origin = origin_of(verdict.reasons)


def _record_unscored(
    session: Session, case: Case | None, post: PendingPost, verdict: Verdict, reply_to: str | None
) -> Case:
    if case is None:
        case = _open(session, post, verdict)
        case.text, case.reply_to_text, case.is_scored = post.text, reply_to, False
        # `polquad retry` knows such a case by its origin.
        case.origin, case.watched_phrase = Origin.UNSCORED, verdict.watched_phrase
        case.rewrite_state, case.rewrite_failure = RewriteState.FAILED, post.failure
    elif post.text not in (case.text, case.edited_text):
        _note_edit(case, post)
        case.edited_text, case.post_state = post.text, PostState.FLAGGED
        case.add_reasons(Reason.UNSCORED)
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


def _open(session: Session, post: PendingPost, verdict: Verdict) -> Case:
    shared = post.model_dump(include=set(PostData.model_fields) - {"id"})
    case = Case.model_validate(shared | {"reasons": verdict.reasons})
    session.add(case)
    return case


def _note_edit(case: Case, post: PendingPost) -> None:
    if post.text != case.edited_text:
        # The receipt, which numbers revisions, may have expired since the last one.
        case.revision, case.edited_at = max(case.revision + 1, post.revision), now()


def request_rewrite(session: Session, community: Community, case_id: int) -> Case | None:
    if case := cases.get(session, community, case_id):
        reset_rewrite(case)
        case.is_rewrite_requested = True
        if case.rewrite_state is RewriteState.ON_REQUEST:
            case.rewrite_state = RewriteState.WAITING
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
    case.text_hash = case.link = case.rewrite_failure = None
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
    case.rewrite_state = case.first_rewrite_state
    case.rewrite_attempt += 1
    case.is_rewrite_requested = False
    case.result = case.rewriter = case.rewrite_failure = case.rewrite_x = case.rewrite_y = None


def add_usage(case: Case, usage: Usage) -> None:
    total = case.usage + usage
    case.calls, case.cost_usd = total.calls, total.cost_usd
    case.input_tokens, case.output_tokens = total.input_tokens, total.output_tokens


def _ask_again(session: Session, case: Case, verdict: Verdict) -> None:
    """New text is flagged. No dismissal, lapse or fix covers it, nor any decision new abuse."""
    is_settled = case.status in (ReviewStatus.DISMISSED, ReviewStatus.LAPSED)
    if is_settled or (case.status is ReviewStatus.CONFIRMED and verdict.has(NEVER_LAPSING)):
        decisions.reopen(session, case, None, "the post was edited")
    elif case.post_state is PostState.CLEARED:
        case.reopened_at = now()


def defer_mildest(session: Session, community: Community, *, keep: int) -> None:
    """Leave all but the `keep` worst of the waiting rewrites until a moderator asks."""
    unasked = Case.of(community, Case.needs_rewrite, ~col(Case.is_rewrite_requested))
    worst_first = unasked.order_by(*cases.WORST_FIRST, col(Case.id))
    for case in session.exec(worst_first.offset(keep)).all():
        case.rewrite_state = RewriteState.DEFERRED


def record_report(session: Session, message: Message, reply_to: Message | None) -> Case:
    """Open a case, or draw attention to the one that the post has. A decision is left to stand."""
    case = cases.for_message(session, message.ref) or _open_reported(session, message, reply_to)
    if case.status in _UNSEEN:
        decisions.reopen(session, case, None, "sent in by a member")
    if case.status is ReviewStatus.OPEN:
        if case.post_state is PostState.CLEARED:
            case.post_state, case.reopened_at = PostState.FLAGGED, now()
        case.reported_at, case.has_card = now(), True
        case.add_reasons(Reason.REPORT)
    return case


def add_report_note(case: Case, note: str) -> None:
    if note not in (notes := case.report_notes or ()):
        case.report_notes = (*notes, note)[-_REPORT_NOTES_KEPT:]


def record_urgent_report(session: Session, case: Case, reason: Reason) -> bool:
    """Whether it calls for an alarm. It reopens even a decided case, but only once."""
    same = NO_OFFENCE if reason in NO_OFFENCE else URGENT - NO_OFFENCE
    if case.has(same):
        return False
    was_sounded = case.has(URGENT) and case.is_open
    decisions.reopen(session, case, None, "sent in by a member as urgent")
    if case.post_state is PostState.CLEARED:
        case.post_state = PostState.FLAGGED
    case.reported_at = now()
    case.add_reasons(Reason.REPORT, reason)
    if case.is_scored:
        reset_rewrite(case)
    return not was_sounded


def record_late_verdict(
    session: Session,
    started_from: Case,
    verdict: Verdict,
    *,
    failure: str | None,
    model: str,
    prompt_version: str,
    usage: Usage,
) -> Case | None:
    """For a case that was opened with no score, unless it has moved on since the work began."""
    case = started_from.reread(session)
    if case is None or case.is_scored or case.is_anonymous:
        return case
    add_usage(case, usage)
    _set_reasons(case, verdict)
    if verdict.score is None:
        case.rewrite_state, case.rewrite_failure = RewriteState.FAILED, failure
        return case
    case.set_score(verdict.score, model, prompt_version)
    reset_rewrite(case)
    return case


def _open_reported(session: Session, message: Message, reply_to: Message | None) -> Case:
    case = Case.of_message(
        message,
        revision=1,
        # A bot cannot be sent a suggestion.
        author_id=None if message.author.is_bot else message.author.id,
        reply_to_text=reply_to.text if reply_to else None,
        reply_to_author_id=reply_to.author.id if reply_to else None,
        origin=Origin.REPORT,
        reasons=(Reason.REPORT,),
        is_scored=False,
    )
    session.add(case)
    session.flush()
    return case
