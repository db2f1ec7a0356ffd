"""Flagged posts, what moderators did about them, and the digests that stand for many."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint, event
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from core.chat.message import FILE_PLATFORM
from core.clock import now
from core.compass import Position, Score
from core.explaining.explanation import Explanation
from core.rewriting.result import Neutralization
from core.usage import Usage
from storage.columns import MemberJson, MemberText, Moment, RowId, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    Explained,
    Versioned,
    is_ahead,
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
    # It has a phrase that the community watches for, and is not over the threshold.
    PHRASE = "phrase"
    # The model would not score it.
    UNSCORED = "unscored"


class SuggestionState(StrEnum):
    """In every state, the suggestion is in its author's inbox."""

    WAITING = "waiting"
    # A message was begun and its fate is not known. It is never sent again.
    UNCERTAIN = "uncertain"
    DIRECT = "direct"
    # The author has opted out.
    INBOX = "inbox"
    # They were told of it privately, beside their post.
    TOLD = "told"
    # The platform would carry no message to them.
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
    # A copy of another case's text, or a post in an incident, waits until a moderator asks.
    ON_REQUEST = "on_request"
    # So is one that a backlog left no room for.
    DEFERRED = "deferred"
    # The rest are the values of `Conclusion`.
    REWRITTEN = "rewritten"
    ALREADY_NEUTRAL = "already_neutral"
    NO_IMPROVEMENT = "no_improvement"
    NO_POINT = "no_point"
    ABUSIVE = "abusive"


UNTIL_ASKED = (RewriteState.ON_REQUEST, RewriteState.DEFERRED)


class Act(StrEnum):
    """What a moderator can have the bot do. Each value is its line in the audit log."""

    DELETE = "deleted the post"
    TIME_OUT = "timed the author out"
    WARN = "warned the author"
    NOTE = "added a note"
    COOL_DOWN = "posted a cool-down notice"
    SLOW_MODE = "turned on slow mode"


@dataclass(frozen=True)
class Action:
    act: Act
    at: datetime
    # How long for, or the words of a warning or a note.
    detail: str = ""
    moderator_id: str | None = None
    moderator_name: str | None = None
    # False from the click until the platform has answered. It is never tried again.
    is_done: bool = False


class ActedOn(Versioned):
    actions: tuple[Action, ...] | None = Field(default=None, sa_type=MemberJson(tuple[Action, ...]))

    def action(self, act: Act) -> Action | None:
        return next((each for each in self.actions or () if each.act is act), None)

    @property
    def sanctions(self) -> list[Action]:
        return [each for each in self.actions or () if each.act is not Act.NOTE]


class Case(PostData, Explained, ActedOn, table=True):
    """`changes.anonymise` removes its author and its words, and the figures outlive them."""

    __tablename__ = "cases"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "channel_id", "message_id"),
        Index(None, "platform", "community_id", "id"),
        Index(None, "platform", "community_id", "opened_at"),
        Index(None, "platform", "community_id", "status"),
        Index(None, "platform", "community_id", "author_id"),
        Index(None, "platform", "community_id", "sent_at"),
        Index(None, "platform", "community_id", "queue_rank", "id"),
        IDS_NEVER_REUSED,
    )

    UNSHOWN = frozenset(
        {"text_hash", "queue_rank", "calls", "input_tokens", "output_tokens", "cost_usd"}
        | {"direct_channel_id", "direct_id", "direct_version", "owes_appeal_outcome"}
    )

    opened_at: datetime = Field(default_factory=now, sa_type=Moment)
    status: ReviewStatus = Field(default=ReviewStatus.OPEN, sa_type=one_of(ReviewStatus))
    post_state: PostState = Field(default=PostState.FLAGGED, sa_type=one_of(PostState))
    text: str | None = Field(default=None, sa_type=MemberText)
    # Abuse that an edit has replaced with more abuse, oldest first.
    earlier_texts: tuple[str, ...] | None = Field(default=None, sa_type=MemberJson(tuple[str, ...]))
    # The post as it now reads, when `text` is kept as evidence or the new words have no score.
    edited_text: str | None = Field(default=None, sa_type=MemberText)
    edited_at: datetime | None = Field(default=None, sa_type=Moment)
    watched_phrase: str | None = Field(default=None, sa_type=MemberText)
    reply_to_text: str | None = Field(default=None, sa_type=MemberText)
    link: str | None = None
    origin: Origin = Field(default=Origin.FLAG, sa_type=one_of(Origin))
    # When a member last sent it to the moderators. Who did is not kept.
    reported_at: datetime | None = Field(default=None, sa_type=Moment)
    report_notes: tuple[str, ...] | None = Field(default=None, sa_type=MemberJson(tuple[str, ...]))
    # Its author asked for erasure, which waits until it is no longer evidence.
    awaits_erasure: bool = False
    # The lowest is first in the queue. Null outside it.
    queue_rank: float | None = None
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
    # A moderator asked for the rewrite to be offered as soon as there is one.
    awaits_suggestion: bool = False
    appeal_state: AppealState | None = Field(default=None, sa_type=one_of(AppealState))
    appeal_text: str | None = Field(default=None, sa_type=MemberText)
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
    # It became a threat after its card was sent, and a changed card makes no sound.
    owes_alarm: bool = False
    # Whether the new message for this threat pings, which a cooldown may rule out.
    may_ping: bool = False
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
        """Deleting a post does not take abuse out of the queue."""
        stands = (self.post_state == PostState.FLAGGED) | self.abusive
        return (self.status == ReviewStatus.OPEN) & stands

    @hybrid_property
    def is_evidence(self) -> bool:
        """Whether its words outlast their author's edit, deletion and erasure."""
        is_in_chat = self.platform != FILE_PLATFORM
        return self.abusive & is_among(self.status, LIVE) & is_set(self.text) & is_in_chat

    @hybrid_property
    def is_appealed(self) -> bool:
        return is_set(self.appeal_state) & (self.appeal_state == AppealState.OPEN)

    @hybrid_property
    def is_queued(self) -> bool:
        return self.is_open | self.is_appealed

    @property
    def may_be_decided_with_others(self) -> bool:
        return self.is_queued and not self.is_appealed and not self.abusive

    @property
    def lacks_reason(self) -> bool:
        return self.status is ReviewStatus.DISMISSED and self.dismiss_reason is None

    @property
    def may_be_allowed(self) -> bool:
        """Nothing hides a threat: the same words may be meant next time."""
        return self.status is ReviewStatus.DISMISSED and bool(self.text_hash) and not self.threat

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
        is_there = is_set(self.text) & (self.post_state != PostState.DELETED)
        return is_waiting & is_not(self.is_scored) & is_there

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
    def may_be_acted_on(self) -> bool:
        return self.status in LIVE and not self.is_anonymous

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


@event.listens_for(Case, "before_insert")
@event.listens_for(Case, "before_update")
def _rank(_mapper: object, _connection: object, case: Case) -> None:
    """Threats, appeals, abuse, and then by magnitude. Stored, so that an index gives the order."""
    urgency = 400 * case.threat + 200 * case.is_appealed + 100 * case.abusive + case.magnitude
    case.queue_rank = -urgency if case.is_queued else None


class Digest(ActedOn, table=True):
    """One card for many cases: a flood of them, or an incident, which is an argument in one place.

    It holds nothing of a member's, and is drawn again whenever one of its cases changes.
    """

    __tablename__ = "digests"
    __table_args__ = (
        owned_by_community(),
        Index(None, "platform", "community_id", "opened_at"),
        IDS_NEVER_REUSED,
    )

    home_channel_id: str
    opened_at: datetime = Field(default_factory=now, sa_type=Moment)

    # The rest are an incident's.
    channel_id: str | None = None
    thread_id: str | None = None
    first_post_at: datetime | None = Field(default=None, sa_type=Moment)
    last_post_at: datetime | None = Field(default=None, sa_type=Moment)
    # When to see whether it has cooled or ended. Null once it has ended.
    check_at: datetime | None = Field(default=None, sa_type=Moment)
    # While slow mode is on: until when, the seconds that were set, and those to go back to.
    slow_until: datetime | None = Field(default=None, sa_type=Moment)
    slow_seconds: int | None = None
    slow_seconds_before: int | None = None
    # The platform has refused to turn it off.
    is_slow_mode_stuck: bool = False

    @property
    def card_key(self) -> str:
        return f"digest-{self.id}-{int(self.opened_at.timestamp())}"

    @hybrid_property
    def is_incident(self) -> bool:
        return is_set(self.channel_id)

    @hybrid_property
    def needs_check(self) -> bool:
        return is_set(self.check_at) & is_not(is_ahead(self.check_at))

    @hybrid_property
    def needs_slow_mode_undone(self) -> bool:
        return is_set(self.slow_until) & is_not(is_ahead(self.slow_until))
