"""The audit log."""

from sqlmodel import Session, col, func, select

from core.chat.message import Community, Member
from storage.tables import AuditEntry


def record(
    session: Session,
    community: Community,
    action: str,
    *,
    actor: Member | None,
    case_id: int | None = None,
    channel_id: str | None = None,
    detail: str | None = None,
) -> AuditEntry:
    """Call this in the transaction that makes the change.

    Moderators read `action` as it is: "confirmed", "changed settings". `detail` is a reason or
    the old and new values; it outlives the case, so it never quotes a post or names its author.
    """
    return AuditEntry.add(
        session,
        community,
        actor_id=actor.id if actor else None,
        actor_name=actor.name if actor else None,
        action=action,
        case_id=case_id,
        channel_id=channel_id,
        detail=detail,
    )


def last_id(session: Session, community: Community) -> int:
    newest = select(func.max(AuditEntry.id)).where(AuditEntry.belongs_to(community))
    return session.exec(newest).one() or 0


def after(session: Session, community: Community, entry_id: int) -> list[AuditEntry]:
    """Oldest first."""
    return AuditEntry.every(session, community, AuditEntry.id > entry_id)


def latest(
    session: Session,
    community: Community,
    limit: int,
    *,
    before_id: int | None = None,
    case_id: int | None = None,
) -> list[AuditEntry]:
    """Newest first."""
    entries = AuditEntry.of(community)
    if before_id is not None:
        entries = entries.where(AuditEntry.id < before_id)
    if case_id is not None:
        entries = entries.where(AuditEntry.case_id == case_id)
    return list(session.exec(entries.order_by(col(AuditEntry.id).desc()).limit(limit)))
