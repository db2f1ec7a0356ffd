"""A member's request to neutralize a text."""

from datetime import datetime
from enum import StrEnum

from sqlmodel import Field

from core.result import Edit, Neutralization
from storage.columns import MemberJson, MemberText, Moment, one_of
from storage.tables.asked import Asked, asked_once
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


class Request(Asked, Explained, table=True):
    __tablename__ = "requests"
    __table_args__ = asked_once()

    channel_id: str
    state: RequestState = Field(default=RequestState.WAITING, sa_type=one_of(RequestState))
    result: Neutralization | None = Field(default=None, sa_type=MemberJson(Neutralization))
    # What the last click on Try again asked for. The result stands until a new one is ready.
    edit: Edit | None = Field(default=None, sa_type=one_of(Edit))
    # The member's edit of the rewrite. A Post button names the edit that it was shown with.
    draft: str | None = Field(default=None, sa_type=MemberText)
    draft_number: int = 0
    posting_state: PostingState | None = Field(default=None, sa_type=one_of(PostingState))
    posting_asked_at: datetime | None = Field(default=None, sa_type=Moment)
    reply_updates: int = 0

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
        is_ready = self.is_finished and self.text_to_post is not None
        return is_ready and self.posting_state not in spent

    @property
    def may_be_explained(self) -> bool:
        is_fitting = self.result is not None and not self.result.original.abusive
        return is_fitting and self.explanation is None and not self.awaits_explanation
