"""A case's post: its words, and what has become of it."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.ext.hybrid import hybrid_property
from sqlmodel import Field

from storage.columns import MemberJson, MemberText, Moment, one_of
from storage.tables.base import is_not, is_set
from storage.tables.intake import PostData


class PostState(StrEnum):
    FLAGGED = "flagged"
    # An edit, or a later scan, put it under the threshold.
    CLEARED = "cleared"
    DELETED = "deleted"


class PostPart(PostData):
    post_state: PostState = Field(default=PostState.FLAGGED, sa_type=one_of(PostState))
    text: str | None = Field(default=None, sa_type=MemberText)
    # Abuse that an edit has replaced with more abuse, oldest first.
    earlier_texts: tuple[str, ...] | None = Field(default=None, sa_type=MemberJson(tuple[str, ...]))
    # The post as it now reads, when `text` is kept as evidence or the new words have no score.
    edited_text: str | None = Field(default=None, sa_type=MemberText)
    edited_at: datetime | None = Field(default=None, sa_type=Moment)
    reply_to_text: str | None = Field(default=None, sa_type=MemberText)
    link: str | None = None
    # Its author asked for erasure, which waits until it is no longer evidence.
    awaits_erasure: bool = False
    # A keyed hash, by which copies of one text find each other.
    text_hash: str | None = None

    @hybrid_property
    def is_anonymous(self) -> bool:
        return is_not(is_set(self.text))
