"""Gathers the cases of an argument or a pile-on into one incident, which ends by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, func, select

from core.chat.incidents import PULSE, QUIET, WINDOW, Attack, is_argument, piled_on
from core.chat.message import Community
from core.chat.policy import Mode, Policy
from core.clock import now
from core.scoring.reasons import EVIDENCE, NO_OFFENCE, URGENT, Reason, Reasons, in_order
from core.scoring.sensitivity import is_for_the_digest
from core.text.mentions import Kind, mentions_in
from storage import cases
from storage.tables import Case, Digest, Origin, ReviewStatus, RewriteState

# So that a raid costs no more with each post.
_ATTACKS_READ = 100
_MAY_BE_AIMED = {Reason.ATTACK, *EVIDENCE}


@dataclass(frozen=True)
class Summary:
    """What a list says of an incident, without reading each of its cases."""

    incident: Digest
    posts: int
    waiting: int
    urgent: Reasons
    # Those that settle its title: the ones that may be attacks, and the latest.
    telling: list[Case]


def join(session: Session, case: Case, policy: Policy) -> Digest | None:
    """Put the case in its incident, or open one if this flag makes an argument or a pile-on."""
    if case.origin not in (Origin.FLAG, Origin.PHRASE) or case.is_no_offence:
        return None
    piling = _piling_on(session, case)
    taken = {each.id: find(session, case.community, each.digest_id or 0) for each in piling}
    incident = _current(session, case) or next(filter(None, taken.values()), None)
    joining = [case, *(each for each in piling if not taken[each.id])]
    if incident is None:
        if not (piling or _is_argument(session, case, policy)):
            return None
        joining += session.exec(select(Case).where(*_beside(case)))
        incident = _open(session, joining, policy)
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


def pile_ons(among: Sequence[Case]) -> dict[str, list[str]]:
    """Who is being attacked in these cases, and by whom."""
    return piled_on(attack for case in among for attack in _attacks(case))


def may_be_at_risk(session: Session, community: Community, member_id: str) -> bool:
    return Case.count(session, community, Case.author_id == member_id, Case.has(NO_OFFENCE)) > 0


def leave(session: Session, case: Case) -> None:
    """Take the case out of its incident or digest, if it is in one."""
    if former := Digest.find(session, case.community, case.digest_id or 0):
        former.version += 1
    case.digest_id = None


def check(session: Session, as_read: Digest) -> None:
    """Either way the incident changes, so its card shows that it has cooled."""
    incident = as_read.reread(session)
    if incident and incident.needs_check and incident.last_post_at:
        incident.check_at = now() + PULSE if now() - incident.last_post_at < QUIET else None


def find(session: Session, community: Community, incident_id: int) -> Digest | None:
    found = Digest.find(session, community, incident_id)
    return found if found and found.is_incident else None


def latest(session: Session, community: Community, limit: int, *, skip: int = 0) -> list[Digest]:
    newest_first = Digest.of(community, Digest.is_incident).order_by(
        col(Digest.last_post_at).desc()
    )
    return list(session.exec(newest_first.offset(skip).limit(limit)))


def summary(session: Session, incident: Digest) -> Summary:
    # With the community in the query too, SQLite would walk all of its cases.
    inside = col(Case.digest_id) == incident.id
    kinds = select(Case.reasons, func.count(), func.count(col(Case.queue_rank))).where(inside)
    counts = session.exec(kinds.group_by(col(Case.reasons))).all()
    aimed = select(Case).where(inside, Case.has(_MAY_BE_AIMED)).order_by(col(Case.id))
    telling = list(session.exec(aimed.limit(_ATTACKS_READ)))
    if incident.check_at:
        recent = select(Case).where(inside, Case.sent_at > now() - 2 * PULSE)
        telling = list({it.id: it for it in (*telling, *session.exec(recent))}.values())
    return Summary(
        incident,
        posts=sum(posts for _, posts, _ in counts),
        waiting=sum(waiting for *_, waiting in counts),
        urgent=in_order(it for reasons, *_ in counts for it in reasons if it in URGENT),
        telling=telling,
    )


def is_slowed(session: Session, incident: Digest) -> bool:
    """Whether any incident has slow mode to undo in this one's channel."""
    slowing = Digest.channel_id == incident.channel_id, col(Digest.slow_until).is_not(None)
    return Digest.count(session, incident.community, *slowing) > 0


def forget_slow_mode(session: Session, as_read: Digest) -> None:
    if incident := as_read.reread(session):
        incident.slow_until = incident.slow_seconds = incident.slow_seconds_before = None
        incident.is_slow_mode_stuck = False


def postpone_undoing(session: Session, as_read: Digest, until: datetime) -> None:
    if incident := as_read.reread(session):
        incident.slow_until, incident.is_slow_mode_stuck = until, True


def worst_of_each_author(session: Session, incident: Digest) -> list[Case]:
    """Among the posts that may have a suggestion, of those authors who have had none here."""
    inside = Case.digest_id == incident.id
    found = Case.first(session, incident.community, None, inside, order=cases.WORST_FIRST)
    served = {case.author_id for case in found if case.suggestion_state or case.awaits_suggestion}
    fitting = (case for case in reversed(found) if case.may_be_suggested)
    return list({it.author_id: it for it in fitting if it.author_id not in served}.values())


def record_slow_mode_tried(session: Session, as_read: Digest) -> None:
    if incident := as_read.reread(session):
        incident.owes_slow_mode = False


def _open(session: Session, joining: Sequence[Case], policy: Policy) -> Digest:
    # A pile-on that spills out of a thread belongs to its channel.
    outermost = min(
        joining, key=lambda it: (bool(it.thread_id), it.channel_id != it.home_channel_id)
    )
    shared = {"platform", "community_id", "home_channel_id", "channel_id", "thread_id"}
    slows = policy.automatic_slow_mode and policy.mode is not Mode.SHADOW
    incident = Digest(
        **outermost.model_dump(include=shared),
        owes_slow_mode=slows and outermost.community.is_in_chat,
    )
    session.add(incident)
    session.flush()
    return incident


def _current(session: Session, case: Case) -> Digest | None:
    is_here = and_(Digest.channel_id == case.channel_id, Digest.thread_id == case.thread_id)
    of_neighbours = select(Case.digest_id).where(*_beside(case))
    # Catching up and scanning can bring posts out of order, so this looks both ways.
    near = (
        is_here | col(Digest.id).in_(of_neighbours),
        col(Digest.first_post_at) < case.sent_at + QUIET,
        col(Digest.last_post_at) > case.sent_at - QUIET,
    )
    return Digest.one(session, case.community, *near, order=col(Digest.id).desc())


def _is_argument(session: Session, case: Case, policy: Policy) -> bool:
    # Copies of one text are a flood, not an argument.
    texts = select(func.min(Case.author_id), func.min(Case.reasons)).group_by(Case.text_hash)
    found = session.exec(texts.where(*_beside(case)))
    return is_argument([it for it, why in found if not is_for_the_digest(why, policy)], policy)


def _piling_on(session: Session, case: Case) -> list[Case]:
    """The cases of the pile-ons that this one is part of, in its channel and that one's threads."""
    if not (own := {attack.target for attack in _attacks(case)}):
        return []
    aimed = Case.home_channel_id == case.home_channel_id, Case.has(_MAY_BE_AIMED)
    latest = [col(Case.id).desc()]
    near = Case.first(session, case.community, _ATTACKS_READ, *_near(case), *aimed, order=latest)
    targets = own & pile_ons(near).keys()
    return [each for each in near if any(it.target in targets for it in _attacks(each))]


def _attacks(case: Case) -> Iterator[Attack]:
    """A post is aimed at whom it mentions, or else at whom it answers."""
    # Political abuse may be of a side or a public figure, in answer to a friend.
    is_aimed = case.has([Reason.ATTACK]) or (case.has(EVIDENCE) and not case.political)
    if not (is_aimed and case.author_id) or case.status is ReviewStatus.DISMISSED:
        return
    named = {it.id for it in mentions_in(case.text or "") if it.kind is Kind.MEMBER}
    for target in named:
        yield Attack(case.sent_at, case.author_id, target)
    if case.reply_to_author_id and not named:
        yield Attack(case.sent_at, case.author_id, case.reply_to_author_id, bool(case.thread_id))


def _beside(case: Case) -> tuple[ColumnElement[bool], ...]:
    """Those of `_near` that are in the same channel and thread."""
    here = col(Case.channel_id) == case.channel_id, col(Case.thread_id) == case.thread_id
    return *_near(case), *here


def _near(case: Case) -> tuple[ColumnElement[bool], ...]:
    """The flags that stand, within a `WINDOW` of this one."""
    return (
        Case.belongs_to(case.community),
        col(Case.sent_at) > case.sent_at - WINDOW,
        col(Case.sent_at) < case.sent_at + WINDOW,
        col(Case.origin).in_((Origin.FLAG, Origin.PHRASE)),
        ~Case.is_no_offence,
        col(Case.status) != ReviewStatus.DISMISSED,
        col(Case.text_hash).is_not(None),
    )
