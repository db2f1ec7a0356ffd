"""What another threshold would have done, from the scores already stored."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, or_, select

from core.message import Community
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


def preview(session: Session, community: Community, threshold: float, since: datetime) -> Preview:
    rows = communities.channels(session, community)
    apart = [row.channel_id for row in rows if "threshold" in row.chosen]

    def decided(status: ReviewStatus) -> Shift:
        return _shift(
            session,
            was=col(Case.origin) == Origin.FLAG,
            would=or_(col(Case.abusive), col(Case.magnitude) > threshold),
            among=(
                Case.belongs_to(community),
                col(Case.status) == status,
                col(Case.is_scored).is_(True),
                col(Case.opened_at) >= since,
                # An edit replaced the score that the moderators judged.
                col(Case.post_state) != PostState.CLEARED,
                col(Case.home_channel_id).not_in(apart),
            ),
        )

    x, y = col(Receipt.x), col(Receipt.y)
    posts = _shift(
        session,
        was=col(Receipt.outcome) == Outcome.FLAGGED,
        would=or_(col(Receipt.abusive), x * x + y * y > threshold**2),
        among=(
            Receipt.belongs_to(community),
            x.is_not(None),
            col(Receipt.expires_at) >= since + RECEIPT_LIFETIME,
            col(Receipt.home_channel_id).not_in(apart),
        ),
    )
    confirmed, dismissed = decided(ReviewStatus.CONFIRMED), decided(ReviewStatus.DISMISSED)
    return Preview(posts, confirmed, dismissed, len(apart))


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
