"""Flagged posts, and the digests that stand for many of them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from core.clock import now
from core.compass import Position, Score
from core.explanation import Explanation
from core.result import Neutralization
from core.usage import Usage
from storage.columns import MemberJson, MemberText, Moment, RowId, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    Explained,
    Numbered,
    Posted,
    Versioned,
    is_among,
    is_not,
    is_set,
    owned_by_community,
)
from storage.tables.intake import PostData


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


class Origin(StrEnum):
    FLAG = "flag"
    # A member sent it to the moderators. If they confirm it, the bot missed it.
    REPORT = "report"


class SuggestionState(StrEnum):
    """In every state, the suggestion is in its author's inbox."""

    WAITING = "waiting"
    # A direct message was begun and its fate is not known. It is never sent again.
    UNCERTAIN = "uncertain"
    DIRECT = "direct"
    # The author has not opted in, or has opted out.
    INBOX = "inbox"
    # The platform would not carry the direct message.
    REFUSED = "refused"


class AppealState(StrEnum):
    OPEN = "open"
    # The case was dismissed.
    UPHELD = "upheld"
    # The case was confirmed.
    REJECTED = "rejected"
    # Nobody decided in time.
    LAPSED = "lapsed"


class PostState(StrEnum):
    FLAGGED = "flagged"
    # An edit, or a later scan, put it under the threshold.
    CLEARED = "cleared"
    DELETED = "deleted"


class RewriteState(StrEnum):
    WAITING = "waiting"
    FAILED = "failed"
    # A copy of another case's text is rewritten only when a moderator asks.
    ON_REQUEST = "on_request"
    # So is one that a backlog left no room for.
    DEFERRED = "deferred"
    # The rest are the values of `Verdict`.
    REWRITTEN = "rewritten"
    ALREADY_NEUTRAL = "already_neutral"
    NO_IMPROVEMENT = "no_improvement"
    NO_POINT = "no_point"
    ABUSIVE = "abusive"


UNTIL_ASKED = (RewriteState.ON_REQUEST, RewriteState.DEFERRED)


class Case(PostData, Explained, Versioned, table=True):
    """`changes.anonymise` removes its author and its words, and the figures outlive them."""

    __tablename__ = "cases"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "channel_id", "message_id"),
        Index(None, "platform", "community_id", "id"),
        Index(None, "platform", "community_id", "opened_at"),
        Index(None, "platform", "community_id", "status"),
        Index(None, "platform", "community_id", "author_id"),
        IDS_NEVER_REUSED,
    )

    UNSHOWN = frozenset(
        {"text_hash", "digest_id", "calls", "input_tokens", "output_tokens", "cost_usd"}
        | {"direct_channel_id", "direct_id", "direct_version", "owes_appeal_outcome"}
    )

    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    status: ReviewStatus = Field(default=ReviewStatus.OPEN, sa_type=one_of(ReviewStatus))
    post_state: PostState = Field(default=PostState.FLAGGED, sa_type=one_of(PostState))
    text: str | None = Field(default=None, sa_type=MemberText)
    reply_to_text: str | None = Field(default=None, sa_type=MemberText)
    link: str | None = None
    origin: Origin = Field(default=Origin.FLAG, sa_type=one_of(Origin))
    # When a member last sent it to the moderators. Who did is not kept.
    reported_at: datetime | None = Field(default=None, sa_type=Moment)
    # A keyed hash, by which copies of one text find each other.
    text_hash: str | None = None

    decided_at: datetime | None = Field(default=None, sa_type=Moment)
    dismiss_reason: DismissReason | None = Field(default=None, sa_type=one_of(DismissReason))
    # Null when the operator decided, or the moderator has since been erased.
    decider_id: str | None = None
    decider_name: str | None = Field(default=None, sa_type=MemberText)
    # Restarts the time after which an undecided case lapses.
    reopened_at: datetime | None = Field(default=None, sa_type=Moment)
    lapsed_at: datetime | None = Field(default=None, sa_type=Moment)

    # A case has one suggestion at most, and its author may appeal once.
    suggestion_state: SuggestionState | None = Field(default=None, sa_type=one_of(SuggestionState))
    suggestion_text: str | None = Field(default=None, sa_type=MemberText)
    suggested_at: datetime | None = Field(default=None, sa_type=Moment)
    # Sent by nudge mode, and not by a moderator.
    is_nudge: bool = False
    appeal_state: AppealState | None = Field(default=None, sa_type=one_of(AppealState))
    appealed_at: datetime | None = Field(default=None, sa_type=Moment)
    # The notice goes to the review channel, and the outcome to the author.
    owes_appeal_notice: bool = False
    owes_appeal_outcome: bool = False
    # The author's direct message, which is out of date while `version` is ahead of its own.
    direct_channel_id: str | None = None
    direct_id: str | None = None
    direct_version: int = 0

    # False for a reported post that has no score yet, whose figures below mean nothing.
    is_scored: bool = True
    x: float = 0.0
    y: float = 0.0
    magnitude: float = 0.0
    abusive: bool = False
    threat: bool = False
    model: str = ""
    prompt_version: str = ""

    rewrite_state: RewriteState = Field(default=RewriteState.WAITING, sa_type=one_of(RewriteState))
    # Rises whenever a rewrite is asked for. A result for an earlier one is discarded.
    rewrite_attempt: int = 0
    # A moderator asked for this rewrite, so it goes first and is never deferred.
    is_rewrite_requested: bool = False
    # The settings that the rewrite was made under.
    rewriter: str | None = None
    rewrite_failure: str | None = None
    result: Neutralization | None = Field(default=None, sa_type=MemberJson(Neutralization))
    rewrite_x: float | None = None
    rewrite_y: float | None = None

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    # A case may have a card of its own, a place in a digest, both, or (in shadow mode) neither.
    has_card: bool = True
    digest_id: int | None = Field(default=None, sa_type=RowId, index=True)

    @property
    def card_key(self) -> str:
        return f"{self.id}-{int(self.opened_at.timestamp())}"

    @property
    def score(self) -> Score:
        return Score(Position(self.x, self.y), self.abusive, self.threat)

    @property
    def rewrite(self) -> str | None:
        return self.result.best.text if self.result and self.result.best else None

    @property
    def other_rewriting_model(self) -> str | None:
        """The model behind the rewrite, when its scale is not the one of the case's score."""
        scorer = (self.rewriter or "").partition(" agents=")[0]
        is_other = "@" in scorer and scorer != f"{self.model}@{self.prompt_version}"
        return scorer.rpartition("@")[0] if is_other else None

    @property
    def usage(self) -> Usage:
        return Usage(self.calls, self.input_tokens, self.output_tokens, self.cost_usd)

    @hybrid_property
    def is_anonymous(self) -> bool:
        return is_not(is_set(self.text))

    @property
    def awaits_decision(self) -> bool:
        return (self.status in UNDECIDED or self.is_appealed) and not self.is_anonymous

    @hybrid_property
    def is_open(self) -> bool:
        return (self.status == ReviewStatus.OPEN) & (self.post_state == PostState.FLAGGED)

    @hybrid_property
    def is_appealed(self) -> bool:
        return is_set(self.appeal_state) & (self.appeal_state == AppealState.OPEN)

    @hybrid_property
    def is_queued(self) -> bool:
        return self.is_open | self.is_appealed

    @property
    def may_be_appealed(self) -> bool:
        return self.appeal_state is None and self.status is not ReviewStatus.DISMISSED

    @hybrid_property
    def is_live(self) -> bool:
        """Whether the post still stands as flagged, and is worth a rewrite or a suggestion."""
        is_standing = (self.post_state == PostState.FLAGGED) & is_among(self.status, LIVE)
        return is_standing & is_set(self.text)

    @hybrid_property
    def may_be_reworded(self) -> bool:
        return self.is_live & self.is_scored & is_not(self.abusive)

    @hybrid_property
    def needs_score(self) -> bool:
        is_waiting = self.rewrite_state == RewriteState.WAITING
        return is_waiting & is_not(self.is_scored) & is_set(self.text)

    @hybrid_property
    def needs_rewrite(self) -> bool:
        return self.may_be_reworded & (self.rewrite_state == RewriteState.WAITING)

    @hybrid_property
    def needs_explanation(self) -> bool:
        """What spares a flood its rewrites spares it these. Abuse needs no model to explain."""
        is_put_off = is_among(self.rewrite_state, UNTIL_ASKED)
        is_wanted = is_not(is_put_off) | is_set(self.suggestion_state)
        return self.awaits_explanation & is_wanted & self.may_be_reworded

    @property
    def may_be_suggested(self) -> bool:
        return self.may_be_reworded and bool(self.author_id) and self.suggestion_state is None

    @property
    def shown_explanation(self) -> Explanation | None:
        """A calmly worded threat must never be called a plain fact."""
        return None if self.abusive else self.explanation

    @property
    def is_plain_fact(self) -> bool:
        return self.shown_explanation is not None and self.shown_explanation.is_plain_fact

    @property
    def may_be_nudged(self) -> bool:
        """A post that is unexplained may be a plain fact. Older cases have no state."""
        is_settled = self.explanation is not None or self.explanation_state is None
        return is_settled and not self.is_plain_fact

    @hybrid_property
    def owes_author(self) -> bool:
        """Whether a direct message has yet to be sent or brought up to date."""
        is_outdated = is_set(self.direct_id) & (self.version > self.direct_version)
        is_waiting = self.suggestion_state == SuggestionState.WAITING
        return is_outdated | is_waiting | self.owes_appeal_outcome


class Digest(Numbered, Posted, table=True):
    """It holds no text and no version: it is drawn again whenever one of its cases changes."""

    __tablename__ = "digests"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "opened_at"),
        IDS_NEVER_REUSED,
    )

    home_channel_id: str
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)

    @property
    def card_key(self) -> str:
        return f"digest-{self.id}-{int(self.opened_at.timestamp())}"
