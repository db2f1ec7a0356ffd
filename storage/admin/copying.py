"""Moves an installation between SQLite and PostgreSQL as it is stored, so no key is needed."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, MetaData, Row, Table, delete, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from core.errors import InputError, StorageError
from storage import tables
from storage.columns import storable
from storage.db.database import FILENAME
from storage.db.outage import our_errors, reason_for
from storage.db.postgres import Postgres, allow_pauses
from storage.db.sqlite import reading_engine, sole_use
from storage.migrations import known_revision, upgrade
from storage.tables import Secret, WorkerRow

_ROWS_AT_ONCE = 500
# The first is written by the migrations, and the processes do not come along.
_NOT_COPIED = ("alembic_version", WorkerRow.__tablename__)

_NEED = "Nothing may write to a database while it is moved"
# Merely opening a database leaves rows in these.
_BOOKKEEPING = ("alembic_version", Secret.__tablename__, WorkerRow.__tablename__)


def copy_tables(source: Connection, target: Connection) -> dict[str, int]:
    """Return the rows in each. Both must be at one revision, which need not be the latest."""
    # Only SQLite's file is sure to hold our tables and no others.
    own = source if source.dialect.name == "sqlite" else target
    names = [name for name in _reflected(own).tables if name not in _NOT_COPIED]
    sources, rows = _reflected(source, names).tables, {}
    for table in _reflected(target, names).sorted_tables:
        target.execute(delete(table))
        rows[table.name] = sent = 0
        for batch in _batches(source, sources[table.name]):
            rows[table.name] += len(batch)
            sent += _checksum(batch)
            target.execute(insert(table), [row._asdict() for row in batch])
        if sent != sum(map(_checksum, _batches(target, table))):
            raise StorageError(f"The copy of {table.name} differs from it. Nothing was kept.")
        if "id" in table.c:
            _continue_ids_after(target, table.name, _last_id(source, table.name))
    return rows


def _checksum(rows: Sequence[Row[*tuple[Any, ...]]]) -> int:
    """Of rows in any order, since the two databases sort text differently."""
    written = (ascii([_comparable(value) for value in row]).encode() for row in rows)
    return sum(int.from_bytes(hashlib.sha256(each).digest()) for each in written)


def _comparable(value: object) -> object:
    if isinstance(value, datetime):
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)
    if isinstance(value, float):
        # SQLite drops the sign of a negative zero.
        return value + 0.0
    return storable(value) if isinstance(value, str) else value


def _reflected(connection: Connection, names: Sequence[str] | None = None) -> MetaData:
    metadata = MetaData()
    metadata.reflect(connection, only=names)
    return metadata


def _batches(connection: Connection, table: Table) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
    everything = select(*sorted(table.c, key=lambda column: column.name))
    with connection.execute(everything.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        yield from rows.partitions()


def _last_id(connection: Connection, table: str) -> int | None:
    """Buttons outlive rows, so the id of a deleted row must not be given out again."""
    if connection.dialect.name == "sqlite":
        given = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        given = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))"
    highest = connection.scalar(text(f'SELECT max(id) FROM "{table}"'))
    last: int = max(connection.scalar(text(given), {"table": table}) or 0, highest or 0)
    return last or None


def _continue_ids_after(connection: Connection, table: str, last: int | None) -> None:
    if last is None:
        return
    if connection.dialect.name == "sqlite":
        statements = [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence (name, seq) VALUES (:table, :last)",
        ]
    else:
        statements = ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"]
    for statement in statements:
        connection.execute(text(statement), {"table": table, "last": last})


def move_to_postgres(path: Path, url: str) -> dict[str, int]:
    """All in one transaction. Return the rows in each table."""
    with (
        closing(Postgres(url)) as server,
        _held_still(path) as (source, revision),
        server.explaining(),
        server.taking_turn(),
    ):
        server.require_sole_use(_NEED)
        with our_errors(), server.engine.begin() as target:
            allow_pauses(target)
            _clear(target, server.place)
            upgrade(target, revision)
            rows = copy_tables(source, target)
            upgrade(target)
            return rows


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
            raise InputError(f"Cannot open {path} ({reason_for(error)}).") from None
        if revision is None:
            raise InputError(f"{path} is not a polquad database.")
        yield source, revision


def _clear(target: Connection, place: str) -> None:
    """Drop our tables if they are there but unused, as after a first start."""
    is_ours = known_revision(target) is not None
    for name in inspect(target).get_table_names():
        if name not in (*tables.Table.metadata.tables, *_BOOKKEEPING):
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
