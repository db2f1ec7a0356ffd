"""How long things are kept."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete

from storage.columns import now
from storage.database import Database
from storage.tables import CachedScore, PendingPost, Receipt, Request

REQUEST_LIFETIME = timedelta(hours=24)
PENDING_LIFETIME = timedelta(days=7)
# Long enough to look back over a whole month.
RECEIPT_LIFETIME = timedelta(days=35)
CACHE_LIFETIME = timedelta(days=35)


async def expire(database: Database, at: datetime | None = None) -> None:
    """Delete what has run out, in every community."""
    if await database.write(_delete_expired, at or now()):
        await database.flush_log()


def _delete_expired(session: Session, at: datetime) -> int:
    return sum(
        session.exec(delete(table).where(col(table.expires_at) <= at)).rowcount
        for table in (Request, PendingPost, Receipt, CachedScore)
    )
