import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.dialects import postgresql
from sqlalchemy.schema import CreateTable

from core.errors import InputError
from storage import communities, pending
from storage.columns import MemberText, NeutralizationText
from storage.database import FILENAME, Database, StorageError
from storage.tables import Table
from tests.support.samples import COMMUNITY, message


async def test_the_migrations_make_exactly_the_tables(database):
    def differences(session):
        return compare_metadata(MigrationContext.configure(session.connection()), Table.metadata)

    assert await database.read(differences) == []


def test_every_table_can_be_declared_on_postgresql():
    for table in Table.metadata.sorted_tables:
        assert "DATETIME" not in str(CreateTable(table).compile(dialect=postgresql.dialect()))


def test_columns_for_members_words_share_one_type():
    names = {"text", "reply_to_text", "author_name", "result", "reply_token"}
    columns = [c for table in Table.metadata.sorted_tables for c in table.c if c.name in names]
    assert {type(column.type) for column in columns} == {MemberText, NeutralizationText}
    assert NeutralizationText.impl is MemberText


async def test_sqlite_is_set_up_safely(database, home):
    def pragmas(session):
        names = ("journal_mode", "foreign_keys", "secure_delete", "busy_timeout")
        return [session.scalar(text(f"PRAGMA {name}")) for name in names]

    assert await database.read(pragmas) == ["wal", 1, 1, 30_000]
    for path in (home, home / FILENAME, home / f"{FILENAME}-wal"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


async def test_a_write_holds_the_lock_before_it_changes_anything(database, home):
    def compete(session):
        session.scalar(text("SELECT 1"))
        with closing(sqlite3.connect(home / FILENAME, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")

    await database.read(compete)
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        await database.write(compete)


def test_commands_that_start_together_share_one_database(home):
    def digest(_):
        with closing(Database.open(home)) as database:
            return database.digest("text")

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(digest, range(4)))) == 1


def test_each_installation_has_its_own_hash_key(database, tmp_path):
    with closing(Database.open(tmp_path / "odd ?%#name")) as other:
        assert other.digest("text") != database.digest("text")


def test_a_database_from_a_newer_release_is_refused(home):
    Database.open(home).close()
    with closing(sqlite3.connect(home / FILENAME)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer release"):
        Database.open(home)


async def test_an_error_never_quotes_the_text(database):
    with pytest.raises(StorageError, match="FOREIGN KEY") as raised:
        await database.write(pending.add, message("private words"), 1)
    assert "private words" not in f"{raised.value} {raised.value.__cause__}"


async def test_any_text_and_time_zone_can_be_stored(database):
    east = timezone(timedelta(hours=2))
    odd = replace(message("a\x00b\ud83d"), sent_at=datetime(2026, 1, 1, tzinfo=east))
    await database.write(communities.ensure, COMMUNITY)
    added = await database.write(pending.add, odd, 1)
    post = await database.read(pending.get, COMMUNITY, added.id)
    assert (post.text, post.sent_at) == ("a\ufffdb\ufffd", datetime(2025, 12, 31, 22, tzinfo=UTC))
