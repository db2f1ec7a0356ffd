"""Where each case's card is, and whether it is up to date."""

from datetime import datetime

from sqlmodel import Session, col, or_, update

from core.message import Community
from storage.columns import now
from storage.tables import Case


def outdated(session: Session, community: Community, limit: int) -> list[Case]:
    due = Case.of(community).where(
        Case.version > Case.shown_version,
        or_(col(Case.card_retry_at).is_(None), col(Case.card_retry_at) <= now()),
    )
    return list(session.exec(due.order_by(col(Case.id)).limit(limit)))


def describe(
    session: Session, community: Community, case_id: int, author_name: str | None, link: str | None
) -> None:
    _set(session, community, case_id, author_name=author_name, link=link)


def intend(session: Session, community: Community, case_id: int, channel_id: str) -> None:
    _set(session, community, case_id, card_channel_id=channel_id)


def sent(session: Session, community: Community, case_id: int, card_id: str) -> None:
    _set(session, community, case_id, card_id=card_id)


def shown(session: Session, community: Community, case_id: int, version: int) -> None:
    _set(session, community, case_id, shown_version=version, card_retry_at=None)


def withdraw_intent(session: Session, community: Community, case_id: int) -> None:
    _set(session, community, case_id, card_channel_id=None)


def postpone(session: Session, community: Community, case_id: int, until: datetime) -> None:
    _set(session, community, case_id, card_retry_at=until)


def resume(session: Session, community: Community) -> None:
    """Let postponed cards be tried again at once."""
    postponed = col(Case.card_retry_at).is_not(None)
    session.exec(
        update(Case).where(Case.belongs_to(community), postponed).values(card_retry_at=None)
    )


def _set(session: Session, community: Community, case_id: int, **values: object) -> None:
    session.exec(
        update(Case).where(Case.belongs_to(community), col(Case.id) == case_id).values(**values)
    )
