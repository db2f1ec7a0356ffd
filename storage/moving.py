"""Moves an installation, or a backup of one, from SQLite to PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DBAPIError

from core.errors import InputError
from storage.copying import copy_tables
from storage.database import FILENAME
from storage.migrations import known_revision, upgrade
from storage.outage import our_errors
from storage.postgres import Postgres, allow_pauses
from storage.sqlite import reading_engine, sole_use
from storage.tables import Secret, Table
from storage.tables.worker import WorkerRow

_NEED = "Nothing may write to a database while it is moved"
# Merely opening a database leaves rows in these.
_BOOKKEEPING = ("alembic_version", Secret.__tablename__, WorkerRow.__tablename__)


def move_to_postgres(path: Path, url: str) -> dict[str, int]:
    """All in one transaction. Return the rows in each table."""
    server = Postgres(url)
    try:
        with _held_still(path) as (source, revision), server.explaining(), server.taking_turn():
            server.require_sole_use(_NEED)
            with our_errors(), server.engine.begin() as target:
                allow_pauses(target)
                _clear(target, server.place)
                upgrade(target, revision)
                rows = copy_tables(source, target)
                upgrade(target)
                return rows
    finally:
        server.engine.dispose()


@contextmanager
def _held_still(path: Path) -> Iterator[tuple[Connection, str]]:
    if not path.is_file():
        raise InputError(f"There is no database at {path}.")
    with ExitStack() as stack:
        try:
            with reading_engine(path).connect() as connection:
                revision = known_revision(connection)
            # A backup may be on a read-only disk, and no bot can be using it.
            is_live = path.name == FILENAME
            source = stack.enter_context(
                sole_use(path, _NEED) if is_live else reading_engine(path).connect()
            )
        except (DBAPIError, sqlite3.Error) as error:
            reason = error.orig if isinstance(error, DBAPIError) else error
            raise InputError(f"Cannot open {path} ({reason}).") from None
        if revision is None:
            raise InputError(f"{path} is not a polquad database.")
        yield source, revision


def _clear(target: Connection, place: str) -> None:
    """Drop our tables if they are there but unused, as after a first start."""
    is_ours = known_revision(target) is not None
    for name in inspect(target).get_table_names():
        if name not in (*Table.metadata.tables, *_BOOKKEEPING):
            continue
        has_data = (
            name not in _BOOKKEEPING
            and target.exec_driver_sql(f'SELECT EXISTS (SELECT FROM "{name}")').scalar()
        )
        if has_data or not is_ours:
            raise InputError(
                f"The database at {place} is not empty: see its table {name}. "
                "Create a new one for this. Nothing was changed."
            )
        target.exec_driver_sql(f'DROP TABLE "{name}" CASCADE')
