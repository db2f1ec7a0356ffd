"""Which weekly reports have been posted. A week is known by its Monday."""

from datetime import date

from sqlmodel import Session

from core.message import Community
from storage.tables import WeeklyReport


def since(session: Session, community: Community, monday: date) -> dict[date, WeeklyReport]:
    rows = session.exec(WeeklyReport.of(community).where(WeeklyReport.monday >= monday))
    return {row.monday: row for row in rows}


def save(session: Session, posting: WeeklyReport) -> None:
    session.merge(posting)
