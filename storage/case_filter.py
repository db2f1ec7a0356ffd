"""Which of a community's cases to list."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import col, or_

from storage.tables import Case


@dataclass(frozen=True)
class CaseFilter:
    """A part that is left empty lets every case through."""

    statuses: Collection[str] = ()
    origin: str | None = None
    channel_id: str | None = None
    since: datetime | None = None
    min_magnitude: float | None = None
    is_appealed: bool = False

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.statuses:
            yield col(Case.status).in_(self.statuses)
        if self.origin:
            yield col(Case.origin) == self.origin
        if self.channel_id:
            yield or_(Case.channel_id == self.channel_id, Case.home_channel_id == self.channel_id)
        if self.since:
            yield col(Case.opened_at) >= self.since
        if self.min_magnitude is not None:
            yield col(Case.magnitude) >= self.min_magnitude
        if self.is_appealed:
            yield col(Case.appeal_state).is_not(None)


ANY_CASE = CaseFilter()
