"""A flagged post. Each part has its own columns; the rules that span parts are here."""

from sqlalchemy import Index, UniqueConstraint, event
from sqlalchemy.ext.hybrid import hybrid_property

from core.chat.message import FILE_PLATFORM
from core.rewriting.result import Conclusion
from core.scoring.reasons import (
    DECIDED_ONE_BY_ONE,
    EVIDENCE,
    NEVER_LAPSING,
    NEVER_REWRITTEN,
    REWRITTEN_AT_ONCE,
    URGENT,
    Reason,
)
from storage.tables.base import (
    IDS_NEVER_REUSED,
    is_among,
    is_not,
    is_set,
    owned_by_community,
)
from storage.tables.case.delivery import DeliveryPart
from storage.tables.case.post import PostPart, PostState
from storage.tables.case.review import LIVE, UNDECIDED, ReviewPart, ReviewStatus
from storage.tables.case.rewrite import RewritePart, RewriteState
from storage.tables.case.verdict import VerdictPart

# What being urgent takes off a case's `queue_rank`. Nothing else adds up to it.
URGENCY = 400
# What a report tells cases apart by. Its index has these first, so that grouping needs no sort,
# and then every figure that it reads, so that no row is fetched.
KIND_COLUMNS = (
    *("status", "origin", "post_state", "reasons", "is_scored", "political"),
    *("dismiss_reason", "appeal_state", "rewrite_state"),
)
_REPORTED = (
    *("sent_at", "opened_at", "decided_at", "suggested_at", "edited_at", "text_hash"),
    *("x", "y", "rewrite_x", "rewrite_y"),
)
# Likewise, all that a preview of other settings reads.
_PREVIEWED = (
    "status",
    "origin",
    "post_state",
    "reasons",
    "is_scored",
    "magnitude",
    "home_channel_id",
)


class Case(PostPart, VerdictPart, RewritePart, ReviewPart, DeliveryPart, table=True):
    """`changes.anonymise` removes its author and its words, and the figures outlive them."""

    __tablename__ = "cases"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "channel_id", "message_id"),
        Index(None, "platform", "community_id", "id"),
        Index("ix_cases_by_opening", "platform", "community_id", "opened_at", *_PREVIEWED),
        Index(None, "platform", "community_id", "status"),
        Index(None, "platform", "community_id", "author_id"),
        Index(None, "platform", "community_id", "sent_at"),
        Index(None, "platform", "community_id", "queue_rank", "id"),
        Index("ix_cases_by_kind", "platform", "community_id", *KIND_COLUMNS, *_REPORTED),
        IDS_NEVER_REUSED,
    )

    UNSHOWN = frozenset(
        {"text_hash", "queue_rank", "calls", "input_tokens", "output_tokens", "cost_usd"}
        | {"direct_channel_id", "direct_id", "direct_version", "owes_appeal_outcome"}
    )

    @property
    def card_key(self) -> str:
        return f"{self.id}-{int(self.opened_at.timestamp())}"

    @property
    def other_rewriting_model(self) -> str | None:
        """The model behind the rewrite, when its scale is not the one of the case's score."""
        scorer = (self.rewriter or "").partition(" agents=")[0]
        is_other = "@" in scorer and scorer != f"{self.model}@{self.prompt_version}"
        return scorer.rpartition("@")[0] if is_other else None

    @property
    def awaits_decision(self) -> bool:
        return (self.status in UNDECIDED or self.is_appealed) and not self.is_anonymous

    @hybrid_property
    def is_open(self) -> bool:
        """Deleting a post takes neither evidence nor an urgent case out of the queue."""
        stands: bool = (self.post_state == PostState.FLAGGED) | self.has(EVIDENCE | URGENT)
        return (self.status == ReviewStatus.OPEN) & stands

    @hybrid_property
    def is_evidence(self) -> bool:
        """Whether its words outlast their author's edit, deletion and erasure."""
        is_in_chat = self.platform != FILE_PLATFORM
        is_kept: bool = self.has(EVIDENCE)
        return is_kept & is_among(self.status, LIVE) & is_set(self.text) & is_in_chat

    @hybrid_property
    def is_only_about_a_risk(self) -> bool:
        """No offence, or a risk that a member called a threat and the moderators did not."""
        is_at_risk: bool = self.has([Reason.AT_RISK]) & is_not(self.has(EVIDENCE))
        return self.is_no_offence | (is_at_risk & (self.status == ReviewStatus.DISMISSED))

    @property
    def outlasts_edits(self) -> bool:
        """Whether a milder edit is shown beside its words, and does not replace them."""
        is_urgent = self.has(URGENT) and self.status in LIVE and self.community.is_in_chat
        return self.is_evidence or is_urgent or bool(self.sanctions)

    @hybrid_property
    def is_queued(self) -> bool:
        return self.is_open | self.is_appealed

    @property
    def may_be_decided_with_others(self) -> bool:
        return self.is_queued and not self.is_appealed and not self.has(DECIDED_ONE_BY_ONE)

    @property
    def may_be_allowed(self) -> bool:
        """Nothing hides a threat: the same words may be meant next time."""
        is_dismissed = self.status is ReviewStatus.DISMISSED
        return is_dismissed and bool(self.text_hash) and not self.has(URGENT)

    @hybrid_property
    def is_live(self) -> bool:
        """Whether the post still stands as flagged, and is worth a rewrite or a suggestion."""
        is_standing = (self.post_state == PostState.FLAGGED) & is_among(self.status, LIVE)
        return is_standing & is_set(self.text)

    @hybrid_property
    def may_be_reworded(self) -> bool:
        return self.is_live & self.is_scored & is_not(self.has(NEVER_REWRITTEN))

    @property
    def first_rewrite_state(self) -> RewriteState:
        """What its reasons call for, before any moderator asks."""
        if self.has(NEVER_REWRITTEN):
            return RewriteState(Conclusion.barred(self.score))
        is_put_off = self.is_scored and self.reasons and not self.has(REWRITTEN_AT_ONCE)
        return RewriteState.ON_REQUEST if is_put_off else RewriteState.WAITING

    @hybrid_property
    def needs_score(self) -> bool:
        is_waiting = self.rewrite_state == RewriteState.WAITING
        is_there = is_set(self.text) & (self.post_state != PostState.DELETED)
        return is_waiting & is_not(self.is_scored) & is_there

    @hybrid_property
    def needs_rewrite(self) -> bool:
        return self.may_be_reworded & (self.rewrite_state == RewriteState.WAITING)

    @property
    def may_be_acted_on(self) -> bool:
        return self.status in LIVE and not (self.is_anonymous or self.is_no_offence)

    @property
    def may_be_suggested(self) -> bool:
        return self.may_be_reworded and bool(self.author_id) and self.suggestion_state is None


@event.listens_for(Case, "before_insert")
@event.listens_for(Case, "before_update")
def _rank(_mapper: object, _connection: object, case: Case) -> None:
    """Urgent, appealed, never lapsing, then by magnitude. Stored, for an index to order."""
    urgency = URGENCY * case.has(URGENT) + 200 * case.is_appealed + 100 * case.has(NEVER_LAPSING)
    case.queue_rank = -urgency - case.magnitude if case.is_queued else None
