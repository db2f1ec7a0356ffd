"""Gathers an argument's cases into one incident, which ends by itself."""

from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from core.chat.incidents import PULSE, QUIET, WINDOW, is_argument
from core.chat.message import Community
from core.chat.policy import Policy
from core.clock import now
from core.scoring.reasons import NO_OFFENCE
from storage import cases
from storage.tables import Case, Digest, Origin, ReviewStatus, RewriteState


def join(session: Session, case: Case, policy: Policy) -> Digest | None:
    """Put the case in its conversation's incident, or open one if this flag makes an argument."""
    if case.origin not in (Origin.FLAG, Origin.PHRASE) or case.is_no_offence:
        return None
    incident, joining = _current(session, case), [case]
    if incident is None:
        around = _around(case)
        # Copies of one text are a flood, not an argument.
        texts = select(func.min(Case.author_id)).where(*around).group_by(Case.text_hash)
        if not is_argument(session.exec(texts).all(), policy):
            return None
        joining = list(session.exec(select(Case).where(*around)))
        shared = {"platform", "community_id", "home_channel_id", "channel_id", "thread_id"}
        incident = Digest(**case.model_dump(include=shared))
        session.add(incident)
        session.flush()
    known = filter(None, (incident.first_post_at, incident.last_post_at))
    times = [*known, *(each.sent_at for each in joining)]
    incident.first_post_at, incident.last_post_at = min(times), max(times)
    incident.check_at = now() + PULSE if case.community.is_in_chat else None
    for each in joining:
        leave(session, each)
        each.digest_id = incident.id
        if each.needs_rewrite and case.community.is_in_chat and not each.is_rewrite_requested:
            each.rewrite_state = RewriteState.ON_REQUEST
    return incident


def leave(session: Session, case: Case) -> None:
    """Take the case out of its incident or digest, if it is in one."""
    if former := Digest.find(session, case.community, case.digest_id or 0):
        former.version += 1
    case.digest_id = None


def check(session: Session, as_read: Digest) -> None:
    """Either way the incident changes, so its card shows that it has cooled."""
    incident = Digest.find(session, as_read.community, as_read.id)
    if incident and incident.needs_check and incident.last_post_at:
        incident.check_at = now() + PULSE if now() - incident.last_post_at < QUIET else None


def find(session: Session, community: Community, incident_id: int) -> Digest | None:
    found = Digest.find(session, community, incident_id)
    return found if found and found.is_incident else None


def latest(session: Session, community: Community, limit: int, *, skip: int = 0) -> list[Digest]:
    found = Digest.of(community).where(Digest.is_incident)
    newest_first = found.order_by(col(Digest.last_post_at).desc())
    return list(session.exec(newest_first.offset(skip).limit(limit)))


def is_slowed(session: Session, incident: Digest) -> bool:
    """Whether any incident has slow mode to undo in this one's channel."""
    slowing = Digest.channel_id == incident.channel_id, col(Digest.slow_until).is_not(None)
    return Digest.count(session, incident.community, *slowing) > 0


def forget_slow_mode(session: Session, as_read: Digest) -> None:
    if incident := Digest.find(session, as_read.community, as_read.id):
        incident.slow_until = incident.slow_seconds = incident.slow_seconds_before = None
        incident.is_slow_mode_stuck = False


def postpone_undoing(session: Session, as_read: Digest, until: datetime) -> None:
    if incident := Digest.find(session, as_read.community, as_read.id):
        incident.slow_until, incident.is_slow_mode_stuck = until, True


def worst_of_each_author(session: Session, incident: Digest) -> list[Case]:
    """Among the posts that may have a suggestion, of those authors who have had none here."""
    inside = Case.digest_id == incident.id
    found = Case.first(session, incident.community, None, inside, order=cases.WORST_FIRST)
    served = {case.author_id for case in found if case.suggestion_state or case.awaits_suggestion}
    fitting = (case for case in reversed(found) if case.may_be_suggested)
    return list({it.author_id: it for it in fitting if it.author_id not in served}.values())


def _current(session: Session, case: Case) -> Digest | None:
    # Catching up and scanning can bring posts out of order, so this looks both ways.
    near = Digest.of(case.community).where(
        Digest.channel_id == case.channel_id,
        Digest.thread_id == case.thread_id,
        col(Digest.first_post_at) < case.sent_at + QUIET,
        col(Digest.last_post_at) > case.sent_at - QUIET,
    )
    return session.exec(near.order_by(col(Digest.id).desc()).limit(1)).first()


def _around(case: Case) -> tuple[ColumnElement[bool], ...]:
    return (
        Case.belongs_to(case.community),
        col(Case.sent_at) > case.sent_at - WINDOW,
        col(Case.sent_at) < case.sent_at + WINDOW,
        col(Case.channel_id) == case.channel_id,
        col(Case.thread_id) == case.thread_id,
        col(Case.origin).in_((Origin.FLAG, Origin.PHRASE)),
        ~Case.has(NO_OFFENCE),
        col(Case.status) != ReviewStatus.DISMISSED,
        col(Case.text_hash).is_not(None),
    )
