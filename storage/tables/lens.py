"""A member's request for a framing map, with the parts that have been read so far."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Dialect, Index, TypeDecorator, UniqueConstraint
from sqlmodel import Field

from core.lens.article import Article
from core.lens.framing_map import Findings, FramingMap, Source
from storage.columns import MemberText, Moment, RowId, one_of
from storage.tables.base import IDS_NEVER_REUSED, CommunityData, owned_by_community


class MemberJson(TypeDecorator[Any]):
    """A value of this type, as JSON inside `MemberText`."""

    impl = MemberText
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)


class LensState(StrEnum):
    READING = "reading"
    MAPPED = "mapped"
    FAILED = "failed"


class LensRequest(CommunityData, table=True):
    __tablename__ = "lens_requests"
    __table_args__ = (
        owned_by_community(),
        UniqueConstraint("platform", "community_id", "interaction_id"),
        Index(None, "platform", "community_id", "member_id"),
        IDS_NEVER_REUSED,
    )

    id: int = Field(default=None, primary_key=True, sa_type=RowId)
    interaction_id: str
    member_id: str
    # Who posted the text, when it was taken from a message.
    author_id: str | None = None
    source: Source = Field(sa_type=one_of(Source))
    title: str = Field(sa_type=MemberText)
    text: str = Field(sa_type=MemberText)
    state: LensState = Field(default=LensState.READING, sa_type=one_of(LensState))
    parts: int
    parts_read: int = 0
    findings: tuple[Findings, ...] = Field(default=(), sa_type=MemberJson(tuple[Findings, ...]))
    result: FramingMap | None = Field(default=None, sa_type=MemberJson(FramingMap))
    # Dropped once the result has been shown, or never can be.
    reply_token: str | None = Field(default=None, sa_type=MemberText)
    reply_expires_at: datetime | None = Field(default=None, sa_type=Moment)
    expires_at: datetime = Field(sa_type=Moment, index=True)

    @property
    def article(self) -> Article:
        return Article(self.text, self.title)

    @property
    def is_finished(self) -> bool:
        return self.state is not LensState.READING
