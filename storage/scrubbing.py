"""Takes deleted text out of the files, where SQLite would let it linger."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete

from storage.columns import now
from storage.database import Database
from storage.tables import Secret

# A rebuild holds up all other work for as long as copying the file takes.
REBUILD_EVERY = timedelta(days=1)
_REBUILT_AT = "rebuilt_at"


def request_rebuild(session: Session) -> None:
    """Recorded with the erasure, so that a crash in between only puts it off until the start."""
    session.exec(delete(Secret).where(col(Secret.name) == _REBUILT_AT))


async def scrub(database: Database, at: datetime | None = None) -> None:
    if await database.write(_claim_rebuild, at or now()):
        await database.rebuild()
    await database.flush_log()


def _claim_rebuild(session: Session, at: datetime) -> bool:
    last = session.get(Secret, _REBUILT_AT)
    if last and abs(at - datetime.fromisoformat(last.value)) < REBUILD_EVERY:
        return False
    session.merge(Secret(name=_REBUILT_AT, value=at.isoformat()))
    return True
