"""Takes deleted text out of the files, where SQLite would let it linger."""

import logging
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete

from storage.columns import now
from storage.database import Database
from storage.outage import DiskFullError
from storage.tables import Secret

log = logging.getLogger(__name__)

# A rebuild holds up all other work for as long as copying the file takes.
REBUILD_EVERY = timedelta(days=1)
WAIT_FOR_ROOM = timedelta(hours=1)
_REBUILT_AT = "rebuilt_at"


def request_rebuild(session: Session) -> None:
    """Recorded with the erasure, so that a crash in between only puts it off until the start."""
    session.exec(delete(Secret).where(col(Secret.name) == _REBUILT_AT))


async def scrub(database: Database, at: datetime | None = None) -> None:
    at = at or now()
    if await database.write(_claim_rebuild, at):
        try:
            await database.rebuild()
        except DiskFullError:
            # It needs room for a copy of the file, where other work may still have enough.
            await database.write(_record_rebuild, at - REBUILD_EVERY + WAIT_FOR_ROOM)
            log.warning("The disk is too full to rebuild the database. Trying again in an hour.")
    await database.flush_log()


def _claim_rebuild(session: Session, at: datetime) -> bool:
    last = session.get(Secret, _REBUILT_AT)
    if last and abs(at - datetime.fromisoformat(last.value)) < REBUILD_EVERY:
        return False
    _record_rebuild(session, at)
    return True


def _record_rebuild(session: Session, at: datetime) -> None:
    session.merge(Secret(name=_REBUILT_AT, value=at.isoformat()))
