"""Where each case's card is, and whether it is up to date."""

from collections.abc import Iterable
from datetime import datetime

from sqlmodel import Session, col, or_, update

from core.message import Community
from storage.columns import now
from storage.tables import Case, Digest


def outdated(session: Session, community: Community, limit: int) -> list[Case]:
    due = Case.of(community).where(
        Case.version > Case.shown_version,
        or_(col(Case.card_retry_at).is_(None), col(Case.card_retry_at) <= now()),
    )
    return list(session.exec(due.order_by(col(Case.id)).limit(limit)))


def describe(
    session: Session, community: Community, case_id: int, author_name: str | None, link: str | None
) -> None:
    # The case may have been erased while these were being looked up.
    kept = Case.belongs_to(community), col(Case.id) == case_id, col(Case.text).is_not(None)
    session.exec(update(Case).where(*kept).values(author_name=author_name, link=link))


def locate(
    session: Session, row: Case | Digest, channel_id: str | None, card_id: str | None
) -> None:
    """A channel without a card id records the intent to send."""
    _set(session, row, card_channel_id=channel_id, card_id=card_id)


def shown(session: Session, as_drawn: Iterable[Case]) -> None:
    for case in as_drawn:
        if case.version > case.shown_version:
            _set(session, case, shown_version=case.version, card_retry_at=None)


def appeal_told(session: Session, case: Case) -> None:
    _set(session, case, owes_appeal_notice=False)


def first_postponed(session: Session, community: Community) -> Case | None:
    postponed = Case.of(community).where(col(Case.card_retry_at).is_not(None))
    return session.exec(postponed.order_by(col(Case.id)).limit(1)).first()


def postpone(session: Session, refused: Iterable[Case], until: datetime) -> None:
    for case in refused:
        _set(session, case, card_retry_at=until)


def resume(session: Session, community: Community) -> None:
    """Let postponed cards be tried again at once."""
    postponed = col(Case.card_retry_at).is_not(None)
    session.exec(
        update(Case).where(Case.belongs_to(community), postponed).values(card_retry_at=None)
    )


def _set(session: Session, row: Case | Digest, **values: object) -> None:
    table = type(row)
    same = table.belongs_to(row.community), col(table.id) == row.id
    session.exec(update(table).where(*same).values(**values))
