"""What another threshold or sensitivity would have done, from what is already stored."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, or_, select

from core.chat.message import Community
from core.chat.policy import Sensitivity
from core.scoring.reasons import MARKED, Reason
from core.scoring.sensitivity import SETTING_OF, is_for_the_digest, with_sensitivity
from storage import communities
from storage.tables import RECEIPT_LIFETIME, Case, Origin, Outcome, PostState, Receipt, ReviewStatus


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

    def decided(status: ReviewStatus) -> Shift:
        was, would = _sides(threshold)
        among = (*_decided(community, since, apart), col(Case.status) == status)
        return _shift(session, was=was, would=would, among=among)

    x, y = col(Receipt.x), col(Receipt.y)
    posts = _shift(
        session,
        was=col(Receipt.outcome) == Outcome.FLAGGED,
        would=or_(col(Receipt.is_always_flagged), x * x + y * y > threshold**2),
        among=(
            Receipt.belongs_to(community),
            x.is_not(None),
            col(Receipt.expires_at) >= since + RECEIPT_LIFETIME,
            col(Receipt.home_channel_id).not_in(apart),
        ),
    )
    confirmed, dismissed = decided(ReviewStatus.CONFIRMED), decided(ReviewStatus.DISMISSED)
    kept = Receipt.belongs_to(community), col(Receipt.expires_at) >= since + RECEIPT_LIFETIME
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
    is_decided = col(Case.status).in_((ReviewStatus.CONFIRMED, ReviewStatus.DISMISSED))
    changed = (was & ~would) | (~was & would)
    order = [col(Case.magnitude).desc()]
    return Case.first(session, community, limit, *among, is_decided, changed, order=order)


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
    return col(Case.origin) == Origin.FLAG, or_(Case.has(MARKED), col(Case.magnitude) > threshold)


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
    *,
    was: ColumnElement[bool],
    would: ColumnElement[bool],
    among: Collection[ColumnElement[bool]],
) -> Shift:
    before, after = was.label("was"), would.label("would")
    rows = session.exec(select(before, after, func.count()).where(*among).group_by(before, after))
    posts = Counter({(bool(old), bool(new)): count for old, new, count in rows})
    gained, lost = posts[False, True], posts[True, False]
    return Shift(posts.total(), posts[True, True] + lost, gained, lost)
