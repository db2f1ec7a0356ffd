"""What another threshold or sensitivity would have done, from what is already stored."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, or_, select

from core.chat.message import Community
from core.chat.policy import Sensitivity
from core.scoring.reasons import MARKED, Reason
from core.scoring.sensitivity import SETTING_OF, is_for_the_digest, with_sensitivity
from storage import communities
from storage.tables import RECEIPT_LIFETIME, Case, Origin, Outcome, PostState, Receipt, ReviewStatus

_VERDICTS = (ReviewStatus.CONFIRMED, ReviewStatus.DISMISSED)


@dataclass(frozen=True)
class Shift:
    """Among some scored posts: how many were flagged, and how many would change sides."""

    total: int
    flagged: int
    gained: int
    lost: int

    @property
    def would_flag(self) -> int:
        return self.flagged + self.gained - self.lost


@dataclass(frozen=True)
class Preview:
    posts: Shift
    confirmed: Shift
    dismissed: Shift
    # Left out, because the community's threshold does not reach them.
    channels_with_their_own: int
    # From the first scored post to the last.
    days: int


@dataclass(frozen=True)
class ReasonPreview:
    # Those that have the reason.
    cases: int
    # Those of them whose fate the choice would have settled, by their status.
    moved: Counter[ReviewStatus]
    channels_with_their_own: int


def preview(session: Session, community: Community, threshold: float, since: datetime) -> Preview:
    apart = _channels_apart(session, community)

    x, y = col(Receipt.x), col(Receipt.y)
    kept = Receipt.belongs_to(community), col(Receipt.expires_at) >= since + RECEIPT_LIFETIME
    was = col(Receipt.outcome) == Outcome.FLAGGED
    would = or_(col(Receipt.is_always_flagged), x * x + y * y > threshold**2)
    scored = x.is_not(None), col(Receipt.home_channel_id).not_in(apart)
    posts = _shift(session, was, would, *kept, *scored)
    was, would = _sides(threshold)
    confirmed, dismissed = (
        _shift(session, was, would, *_decided(community, since, apart), col(Case.status) == status)
        for status in _VERDICTS
    )
    first, last = session.exec(
        select(func.min(Receipt.day), func.max(Receipt.day)).where(*kept)
    ).one()
    days = (last - first).days + 1 if first else 0
    return Preview(posts, confirmed, dismissed, len(apart), days)


def changing_sides(
    session: Session, community: Community, threshold: float, since: datetime, *, limit: int
) -> list[Case]:
    """The decided cases that the threshold would have flagged and did not, or the reverse."""
    was, would = _sides(threshold)
    among = _decided(community, since, _channels_apart(session, community))
    changed = select(Case.id).where(*among, col(Case.status).in_(_VERDICTS), was != would)
    order = [col(Case.magnitude).desc()]
    ids = session.exec(changed.order_by(*order, col(Case.id)).limit(limit)).all()
    return list(
        session.exec(select(Case).where(col(Case.id).in_(ids)).order_by(*order, col(Case.id)))
    )


def preview_reasons(
    session: Session,
    community: Community,
    choices: Collection[tuple[Reason, Sensitivity]],
    since: datetime,
) -> list[ReasonPreview]:
    """One for each choice, from one pass over the cases."""
    present = communities.policy_for(session, community)
    kinds = col(Case.home_channel_id), col(Case.reasons), col(Case.status)
    counting = select(*kinds, func.count()).where(*_decided(community, since, ()))
    counts = session.exec(counting.group_by(*kinds)).all()

    def under(reason: Reason, choice: Sensitivity) -> ReasonPreview:
        policy = with_sensitivity(present, (reason,), choice)
        apart = _channels_apart(session, community, SETTING_OF[reason])
        found = [row for row in counts if row[0] not in apart and reason in row[1]]
        moved: Counter[ReviewStatus] = Counter()
        for _, reasons, status, count in found:
            if choice is Sensitivity.OFF:
                moved[status] += count * (reasons == (reason,))
            elif is_for_the_digest(reasons, policy) == (choice is Sensitivity.DIGEST):
                moved[status] += count
        return ReasonPreview(sum(count for *_, count in found), moved, len(apart))

    return [under(*each) for each in choices]


def _channels_apart(
    session: Session, community: Community, setting: str = "threshold"
) -> list[str]:
    rows = communities.channels(session, community)
    return [row.channel_id for row in rows if setting in row.chosen]


def _sides(threshold: float) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    """Whether a case was flagged by its score, and whether it would be."""
    return col(Case.origin) == Origin.FLAG, or_(col(Case.magnitude) > threshold, Case.has(MARKED))


def _decided(
    community: Community, since: datetime, apart: Collection[str]
) -> tuple[ColumnElement[bool], ...]:
    return (
        Case.belongs_to(community),
        col(Case.is_scored).is_(True),
        col(Case.opened_at) >= since,
        # An edit replaced the score that the moderators judged.
        col(Case.post_state) != PostState.CLEARED,
        col(Case.home_channel_id).not_in(apart),
    )


def _shift(
    session: Session,
    was: ColumnElement[bool],
    would: ColumnElement[bool],
    *among: ColumnElement[bool],
) -> Shift:
    counts = (func.count().filter(it) for it in (was, ~was & would, was & ~would))
    found: Sequence[int] = (
        session.connection().execute(sa.select(func.count(), *counts).where(*among)).one()
    )
    return Shift(*found)
