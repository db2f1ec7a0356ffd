"""Copies every table between SQLite and PostgreSQL as it is stored, so no key is needed."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, MetaData, Row, Table, delete, insert, select, text

from storage.columns import storable
from storage.outage import StorageError
from storage.tables.worker import WorkerRow

_ROWS_AT_ONCE = 500
# The first is written by the migrations, and the processes do not come along.
_NOT_COPIED = ("alembic_version", WorkerRow.__tablename__)


def copy_tables(source: Connection, target: Connection) -> dict[str, int]:
    """Return the rows in each. Both must be at one revision, which need not be the latest."""
    # Only SQLite's file is sure to hold our tables and no others.
    own = source if source.dialect.name == "sqlite" else target
    names = [name for name in _reflected(own).tables if name not in _NOT_COPIED]
    sources, rows = _reflected(source, names).tables, {}
    for table in _reflected(target, names).sorted_tables:
        original, sent = sources[table.name], _Checksum()
        target.execute(delete(table))
        for batch in _batches(source, original):
            sent.add(batch)
            target.execute(insert(table), [row._asdict() for row in batch])
        arrived = _Checksum()
        for batch in _batches(target, table):
            arrived.add(batch)
        if (sent.rows, sent.total) != (arrived.rows, arrived.total):
            raise StorageError(f"The copy of {table.name} differs from it. Nothing was kept.")
        if "id" in table.c:
            _continue_ids_after(target, table.name, _last_id(source, table.name))
        rows[table.name] = sent.rows
    return rows


class _Checksum:
    """Of rows in any order, since the two databases sort text differently."""

    def __init__(self) -> None:
        self.rows = self.total = 0

    def add(self, rows: Sequence[Row[*tuple[Any, ...]]]) -> None:
        self.rows += len(rows)
        for row in rows:
            written = ascii([_comparable(value) for value in row]).encode()
            self.total += int.from_bytes(hashlib.sha256(written).digest())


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
