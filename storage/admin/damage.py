"""Looks through the whole database for what can no longer be read."""

from collections.abc import Iterator

from sqlalchemy import Connection, Table
from sqlalchemy.exc import DatabaseError
from sqlmodel import Session

from storage import tables
from storage.columns import is_damaged, stored_texts, text_columns


def has_damaged_pages(session: Session) -> bool:
    """PostgreSQL looks after its own."""
    connection = session.connection()
    if connection.dialect.name != "sqlite":
        return False
    try:
        return connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok"
    except DatabaseError:
        return True


def damaged_rows(session: Session) -> list[str]:
    """Each as its table's noun and its id, such as "case 12"."""
    every = tables.Table.metadata.sorted_tables
    return [name for table in every for name in _damaged_in(session.connection(), table)]


def _damaged_in(connection: Connection, table: Table) -> Iterator[str]:
    if not (columns := text_columns(table)):
        return
    for row_id, *values in connection.execute(stored_texts(table)):
        stored = zip(columns, values, strict=True)
        if any(is_damaged(column, value, connection.dialect) for column, value in stored):
            yield f"{table.name.removesuffix('s').replace('_', ' ')} {row_id}"
