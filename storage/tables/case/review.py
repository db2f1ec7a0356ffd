"""A case's review: what moderators decided, and the author's appeal."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from core.clock import now
from storage.columns import MemberText, Moment, one_of
from storage.tables.actions import ActedOn
from storage.tables.base import is_set


class ReviewStatus(StrEnum):
    """What moderators have decided."""

    OPEN = "open"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    # Nobody decided in time.
    LAPSED = "lapsed"
    # Opened in shadow mode, so nobody was asked to decide.
    RECORDED = "recorded"
    # Erased or expired while undecided. A case with a verdict keeps that instead.
    CLOSED = "closed"


UNDECIDED = (ReviewStatus.OPEN, ReviewStatus.LAPSED, ReviewStatus.RECORDED)
LIVE = (*UNDECIDED, ReviewStatus.CONFIRMED)


class DismissReason(StrEnum):
    NOT_POLITICAL = "not_political"
    CIVIL = "civil"
    QUOTATION = "quotation"
    OTHER = "other"


class AppealState(StrEnum):
    OPEN = "open"
    # The case was dismissed.
    UPHELD = "upheld"
    # The case was confirmed.
    REJECTED = "rejected"
    # Nobody decided in time.
    LAPSED = "lapsed"


class ReviewPart(ActedOn):
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    status: ReviewStatus = Field(default=ReviewStatus.OPEN, sa_type=one_of(ReviewStatus))
    # The lowest is first in the queue. Null outside it.
    queue_rank: float | None = None

    decided_at: datetime | None = Field(default=None, sa_type=Moment)
    dismiss_reason: DismissReason | None = Field(default=None, sa_type=one_of(DismissReason))
    # Null when the operator decided, or the moderator has since been erased.
    decider_id: str | None = None
    decider_name: str | None = Field(default=None, sa_type=MemberText)
    # Restarts the time after which an undecided case lapses.
    reopened_at: datetime | None = Field(default=None, sa_type=Moment)
    lapsed_at: datetime | None = Field(default=None, sa_type=Moment)

    # Its author may appeal once, and once more after each later sanction.
    appeal_state: AppealState | None = Field(default=None, sa_type=one_of(AppealState))
    appeal_text: str | None = Field(default=None, sa_type=MemberText)
    appealed_at: datetime | None = Field(default=None, sa_type=Moment)

    @hybrid_property
    def is_appealed(self) -> bool:
        return is_set(self.appeal_state) & (self.appeal_state == AppealState.OPEN)

    @property
    def lacks_reason(self) -> bool:
        return self.status is ReviewStatus.DISMISSED and self.dismiss_reason is None

    @property
    def may_be_appealed(self) -> bool:
        if self.status is ReviewStatus.DISMISSED or self.is_appealed:
            return False
        last = self.appealed_at
        return last is None or any(each.at > last for each in self.sanctions)
