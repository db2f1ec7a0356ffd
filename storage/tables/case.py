"""A flagged post."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from core.compass import Position, Score
from core.result import Neutralization
from core.usage import Usage
from storage.columns import MemberText, Moment, NeutralizationText, RowId, now, one_of
from storage.tables.base import IDS_NEVER_REUSED, owned_by_community
from storage.tables.post import PostData


class ReviewStatus(StrEnum):
    """What moderators have decided."""

    OPEN = "open"


class PostState(StrEnum):
    FLAGGED = "flagged"
    # An edit, or a later scan, put it under the threshold.
    CLEARED = "cleared"
    DELETED = "deleted"


class RewriteState(StrEnum):
    WAITING = "waiting"
    FAILED = "failed"
    # The rest are the values of `Verdict`.
    REWRITTEN = "rewritten"
    ALREADY_NEUTRAL = "already_neutral"
    NO_IMPROVEMENT = "no_improvement"
    ABUSIVE = "abusive"


class Case(PostData, table=True):
    """Its author and text may be null, so that the figures can outlive them."""

    __tablename__ = "cases"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "channel_id", "message_id"),
        Index(None, "platform", "community_id", "id"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    status: ReviewStatus = Field(default=ReviewStatus.OPEN, sa_type=one_of(ReviewStatus))
    post_state: PostState = Field(default=PostState.FLAGGED, sa_type=one_of(PostState))
    text: str | None = Field(default=None, sa_type=MemberText)
    reply_to_text: str | None = Field(default=None, sa_type=MemberText)
    link: str | None = None

    x: float = 0.0
    y: float = 0.0
    magnitude: float = 0.0
    abusive: bool = False
    model: str = ""
    prompt_version: str = ""

    rewrite_state: RewriteState = Field(default=RewriteState.WAITING, sa_type=one_of(RewriteState))
    # Rises whenever a rewrite is asked for. A result for an earlier one is discarded.
    rewrite_attempt: int = 0
    # The settings that the rewrite was made under.
    rewriter: str | None = None
    rewrite_failure: str | None = None
    result: Neutralization | None = Field(default=None, sa_type=NeutralizationText)
    rewrite_x: float | None = None
    rewrite_y: float | None = None

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    # The card is out of date while `version` is ahead of `shown_version`.
    version: int = 0
    shown_version: int = 0
    # A channel without a card id records a send whose fate is not known.
    card_channel_id: str | None = None
    card_id: str | None = None
    card_retry_at: datetime | None = Field(default=None, sa_type=Moment)

    @property
    def score(self) -> Score:
        return Score(Position(self.x, self.y), self.abusive)

    @property
    def rewrite(self) -> str | None:
        return self.result.best.text if self.result and self.result.best else None

    @property
    def usage(self) -> Usage:
        return Usage(self.calls, self.input_tokens, self.output_tokens, self.cost_usd)

    @property
    def needs_rewrite(self) -> bool:
        return self.post_state is PostState.FLAGGED and self.rewrite_state is RewriteState.WAITING
