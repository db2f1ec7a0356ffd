"""Posts that members send to the moderators. Who sent one is not kept."""

from sqlmodel import Session

from core.compass import Score
from core.message import Message
from core.usage import Usage
from storage import cases, decisions
from storage.columns import now
from storage.tables import Case, Origin, PostState, ReviewStatus, RewriteState

_UNSEEN = (ReviewStatus.LAPSED, ReviewStatus.RECORDED)


def record(session: Session, message: Message, reply_to: Message | None) -> Case:
    """Open a case, or draw attention to the one that the post has. A verdict is left to stand."""
    case = cases.for_message(session, message.ref) or _open(session, message, reply_to)
    if case.status in _UNSEEN:
        decisions.reopen(session, case, None, "sent in by a member")
    if case.status is ReviewStatus.OPEN:
        if case.post_state is PostState.CLEARED:
            case.post_state, case.reopened_at = PostState.FLAGGED, now()
        case.reported_at, case.has_card = now(), True
        case.version += 1
    return case


def record_score(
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
    cases.add_usage(case, usage)
    case.version += 1
    if score is None:
        case.rewrite_state, case.rewrite_failure = RewriteState.FAILED, failure
        return case
    cases.set_score(case, score, model, prompt_version)
    cases.reset_rewrite(case)
    return case


def _open(session: Session, message: Message, reply_to: Message | None) -> Case:
    ref, author = message.ref, message.author
    case = Case(
        platform=ref.community.platform,
        community_id=ref.community.id,
        channel_id=ref.channel_id,
        message_id=ref.id,
        home_channel_id=message.home_channel_id,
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
