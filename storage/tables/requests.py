"""Members' requests: to neutralize a text, or to map an article."""

from datetime import datetime
from enum import StrEnum
from typing import Self

from sqlalchemy import ColumnElement, Index, UniqueConstraint
from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field, Session, col

from core.chat.message import Community
from core.clock import now
from core.explaining.explanation import Explanation
from core.lens.article import Article
from core.lens.framing_map import Findings, FramingMap, Source
from core.rewriting.result import Edit, Neutralization
from core.scoring.reasons import NEVER_REWRITTEN, Reasons, is_marked_as
from storage.columns import MemberJson, MemberText, Moment, ReasonList, one_of
from storage.tables.base import (
    IDS_NEVER_REUSED,
    Numbered,
    is_ahead,
    is_among,
    is_not,
    is_set,
    owned_by_community,
)


class Asked(Numbered):
    interaction_id: str
    member_id: str
    # Who wrote the text, when it was taken from a message.
    author_id: str | None = None
    text: str = Field(sa_type=MemberText)
    # Dropped once the answer has been shown, or never can be.
    reply_token: str | None = Field(default=None, sa_type=MemberText)
    reply_expires_at: datetime | None = Field(default=None, sa_type=Moment)
    expires_at: datetime = Field(sa_type=Moment, index=True)

    @classmethod
    def find(cls, session: Session, community: Community, row_id: int) -> Self | None:
        return cls.one(session, community, cls.id == row_id, cls.expires_at > now())

    @classmethod
    def latest(cls, session: Session, community: Community, member_id: str) -> Self | None:
        own = cls.member_id == member_id, cls.expires_at > now()
        return cls.one(session, community, *own, order=col(cls.id).desc())

    @classmethod
    def was_delivered(cls, session: Session, community: Community, interaction_id: str) -> bool:
        return cls.count(session, community, cls.interaction_id == interaction_id) > 0

    @classmethod
    def involving(cls, member_id: str) -> ColumnElement[bool]:
        """Those that the member asked for, and those that hold a post of theirs."""
        return (col(cls.member_id) == member_id) | (col(cls.author_id) == member_id)

    @classmethod
    def drop_token(cls, session: Session, as_shown: Self) -> None:
        """Forget the token that was used, but not one from a later click."""
        request = as_shown.reread(session)
        if request and request.reply_token == as_shown.reply_token:
            request.reply_token = request.reply_expires_at = None


def asked_once() -> tuple[object, ...]:
    """The constraints of a table of requests."""
    return (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "interaction_id"),
        Index(None, "platform", "community_id", "member_id"),
        IDS_NEVER_REUSED,
    )


class ExplanationState(StrEnum):
    WAITING = "waiting"
    EXPLAINED = "explained"
    FAILED = "failed"
    OVER_BUDGET = "over_budget"


class RequestState(StrEnum):
    WAITING = "waiting"
    # Still waiting, and the member has been told that the provider is down.
    DELAYED = "delayed"
    ANSWERED = "answered"
    # Try again found no other wording, so the earlier answer stands.
    UNCHANGED = "unchanged"
    FAILED = "failed"
    OVER_BUDGET = "over_budget"


class PostingState(StrEnum):
    """What came of the member's last click on Post."""

    WAITING = "waiting"
    # The send was begun and its fate is not known. It is never sent again.
    UNCERTAIN = "uncertain"
    POSTED = "posted"
    # Nothing was posted in any of the rest.
    FLAGGED = "flagged"
    UNCHECKED = "unchecked"
    FORBIDDEN = "forbidden"
    REFUSED = "refused"
    # The server has rules that bind the member and not the bot, so they must post it themselves.
    TO_PASTE = "to_paste"


class Request(Asked, table=True):
    __tablename__ = "requests"
    __table_args__ = asked_once()

    channel_id: str
    thread_id: str | None = None
    state: RequestState = Field(default=RequestState.WAITING, sa_type=one_of(RequestState))
    result: Neutralization | None = Field(default=None, sa_type=MemberJson(Neutralization))
    # Why the text would be flagged if it were posted.
    reasons: Reasons = Field(default=(), sa_type=ReasonList)
    # What the last click on Try again asked for. The result stands until a new one is ready.
    edit: Edit | None = Field(default=None, sa_type=one_of(Edit))
    # The member's edit of the rewrite. A Post button names the edit that it was shown with.
    draft: str | None = Field(default=None, sa_type=MemberText)
    draft_number: int = 0
    posting_state: PostingState | None = Field(default=None, sa_type=one_of(PostingState))
    posting_asked_at: datetime | None = Field(default=None, sa_type=Moment)
    reply_updates: int = 0
    # Null until an explanation is asked for.
    explanation_state: ExplanationState | None = Field(
        default=None, sa_type=one_of(ExplanationState)
    )
    explanation: Explanation | None = Field(default=None, sa_type=MemberJson(Explanation))

    @hybrid_property
    def awaits_explanation(self) -> bool:
        return self.explanation_state == ExplanationState.WAITING

    @hybrid_property
    def is_finished(self) -> bool:
        return is_not(is_among(self.state, (RequestState.WAITING, RequestState.DELAYED)))

    @hybrid_property
    def is_in_progress(self) -> bool:
        """Whether it waits for an answer, a posting or an explanation."""
        is_posting = self.posting_state == PostingState.WAITING
        return is_not(self.is_finished) | is_posting | self.awaits_explanation

    @hybrid_property
    def needs_answer(self) -> bool:
        return (self.is_in_progress | is_set(self.reply_token)) & is_ahead(self.expires_at)

    @property
    def text_to_post(self) -> str | None:
        best = self.result.best if self.result else None
        return self.draft or (best.text if best else None)

    @property
    def may_be_edited(self) -> bool:
        spent = (PostingState.WAITING, PostingState.UNCERTAIN, PostingState.POSTED)
        has_a_start = self.result and (self.result.best or self.result.is_left_to_the_author)
        return bool(has_a_start) and self.is_finished and self.posting_state not in spent

    @property
    def may_be_posted(self) -> bool:
        return self.may_be_edited and self.text_to_post is not None

    @property
    def may_be_explained(self) -> bool:
        is_fitting = self.result is not None and not is_marked_as(
            self.result.original, NEVER_REWRITTEN
        )
        return is_fitting and self.explanation is None and not self.awaits_explanation


class LensState(StrEnum):
    READING = "reading"
    MAPPED = "mapped"
    FAILED = "failed"


class LensRequest(Asked, table=True):
    __tablename__ = "lens_requests"
    __table_args__ = asked_once()

    source: Source = Field(sa_type=one_of(Source))
    title: str = Field(sa_type=MemberText)
    state: LensState = Field(default=LensState.READING, sa_type=one_of(LensState))
    parts: int
    parts_read: int = 0
    findings: tuple[Findings, ...] = Field(default=(), sa_type=MemberJson(tuple[Findings, ...]))
    result: FramingMap | None = Field(default=None, sa_type=MemberJson(FramingMap))

    @property
    def article(self) -> Article:
        return Article(self.text, self.title)

    @hybrid_property
    def is_finished(self) -> bool:
        return self.state != LensState.READING

    @hybrid_property
    def needs_reading(self) -> bool:
        return is_not(self.is_finished) & is_ahead(self.expires_at)

    @hybrid_property
    def needs_showing(self) -> bool:
        return self.is_finished & is_set(self.reply_token) & is_ahead(self.expires_at)
