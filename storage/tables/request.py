"""A member's request to neutralize a text."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from core.result import Neutralization
from storage.columns import MemberText, Moment, NeutralizationText, RowId, one_of
from storage.tables.base import IDS_NEVER_REUSED, CommunityData, owned_by_community
from storage.tables.explained import Explained


class RequestState(StrEnum):
    WAITING = "waiting"
    # Still waiting, and the member has been told that the provider is down.
    DELAYED = "delayed"
    ANSWERED = "answered"
    FAILED = "failed"
    OVER_BUDGET = "over_budget"


UNFINISHED = (RequestState.WAITING, RequestState.DELAYED)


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


class Request(CommunityData, Explained, table=True):
    __tablename__ = "requests"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "interaction_id"),
        Index(None, "platform", "community_id", "member_id"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    interaction_id: str
    channel_id: str
    member_id: str
    # Who wrote the text, when it was taken from a message.
    author_id: str | None = None
    text: str = Field(sa_type=MemberText)
    state: RequestState = Field(default=RequestState.WAITING, sa_type=one_of(RequestState))
    result: Neutralization | None = Field(default=None, sa_type=NeutralizationText)
    # The member's edit of the rewrite. A Post button names the edit that it was shown with.
    draft: str | None = Field(default=None, sa_type=MemberText)
    draft_number: int = 0
    posting_state: PostingState | None = Field(default=None, sa_type=one_of(PostingState))
    posting_asked_at: datetime | None = Field(default=None, sa_type=Moment)
    # Dropped once the answer has been shown, or never can be.
    reply_token: str | None = Field(default=None, sa_type=MemberText)
    reply_expires_at: datetime | None = Field(default=None, sa_type=Moment)
    reply_updates: int = 0
    expires_at: datetime = Field(sa_type=Moment, index=True)

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def text_to_post(self) -> str | None:
        best = self.result.best if self.result else None
        return (self.draft or best.text) if best else None

    @property
    def may_be_posted(self) -> bool:
        spent = (PostingState.WAITING, PostingState.UNCERTAIN, PostingState.POSTED)
        return self.text_to_post is not None and self.posting_state not in spent

    @property
    def may_be_explained(self) -> bool:
        is_fitting = self.result is not None and not self.result.original.abusive
        return is_fitting and self.explanation is None and not self.awaits_explanation
