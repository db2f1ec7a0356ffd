"""A member's request for a framing map, with the parts that have been read so far."""

from enum import StrEnum

from sqlmodel import Field

from core.lens.article import Article
from core.lens.framing_map import Findings, FramingMap, Source
from storage.columns import MemberJson, MemberText, one_of
from storage.tables.asked import Asked, asked_once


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

    @property
    def is_finished(self) -> bool:
        return self.state is not LensState.READING
