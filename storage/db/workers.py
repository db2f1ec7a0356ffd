"""Heartbeats. They go by the server's clock, so the machines' clocks need not agree."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, or_, select, update

from storage.columns import Moment
from storage.tables import WorkerRow


def join(session: Session, worker: WorkerRow, silence: timedelta) -> int:
    session.add(worker)
    session.flush()
    beat(session, worker.id, silence)
    return worker.id


def beat(session: Session, worker_id: int, silence: timedelta) -> bool:
    """False when the others have given this worker up."""
    own = update(WorkerRow).where(col(WorkerRow.id) == worker_id)
    return session.exec(own.values(expires_at=_server_time() + silence)).rowcount > 0


def leave(session: Session, worker_id: int) -> None:
    session.exec(update(WorkerRow).where(col(WorkerRow.id) == worker_id).values(expires_at=None))


def alive(session: Session) -> list[WorkerRow]:
    """Longest-serving first. Only PostgreSQL has any."""
    if session.get_bind().dialect.name != "postgresql":
        return []
    beating = select(WorkerRow).where(col(WorkerRow.expires_at) > _server_time())
    return list(session.exec(beating.order_by(col(WorkerRow.id))))


def everyone(session: Session) -> list[WorkerRow]:
    """With those that are silent, but have not been given up yet."""
    return list(session.exec(select(WorkerRow).order_by(col(WorkerRow.id))))


def remove_gone(session: Session) -> list[str]:
    """Forget those that have stopped or gone silent, and name the silent ones."""
    expiry = col(WorkerRow.expires_at)
    gone = delete(WorkerRow).where(or_(expiry.is_(None), expiry <= _server_time()))
    removed = session.connection().execute(gone.returning(col(WorkerRow.name), expiry))
    return [name for name, expires_at in removed if expires_at]


def _server_time() -> ColumnElement[datetime]:
    return func.clock_timestamp(type_=Moment.impl)
