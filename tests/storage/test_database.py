import asyncio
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

from core.errors import InputError, StorageError
from storage import communities
from storage.columns import MemberJson, MemberText
from storage.db.database import FILENAME, Database, fenced
from storage.intake import pending
from storage.migrations import migrate, revisions
from storage.tables import Table
from tests.support.databases import execute, on_sqlite
from tests.support.samples import COMMUNITY, message


async def test_the_migrations_make_exactly_the_tables(database):
    def differences(session):
        return compare_metadata(MigrationContext.configure(session.connection()), Table.metadata)

    assert await database.read(differences) == []


def test_columns_for_members_words_share_one_type():
    names = {"text", "reply_to_text", "author_name", "result", "reply_token"}
    columns = [c for table in Table.metadata.sorted_tables for c in table.c if c.name in names]
    assert {type(column.type) for column in columns} == {MemberText, MemberJson}
    assert MemberJson.impl is MemberText


@on_sqlite
async def test_sqlite_is_set_up_safely(database, home):
    def pragmas(session):
        names = ("journal_mode", "foreign_keys", "secure_delete", "busy_timeout")
        return [session.scalar(text(f"PRAGMA {name}")) for name in names]

    assert await database.read(pragmas) == ["wal", 1, 1, 30_000]
    for path in (home, home / FILENAME, home / f"{FILENAME}-wal"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


@on_sqlite
async def test_a_write_holds_the_lock_before_it_changes_anything(database, home):
    def compete(session):
        session.scalar(text("SELECT 1"))
        with closing(sqlite3.connect(home / FILENAME, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")

    await database.read(compete)
    with pytest.raises(StorageError, match="locked"):
        await database.write(compete)


def test_commands_that_start_together_share_one_database(home, url):
    def digest(_):
        with closing(Database.open(home, url=url)) as database:
            return database.digest("text")

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(digest, range(4)))) == 1


def test_each_installation_has_its_own_hash_key(database, tmp_path):
    with closing(Database.open(tmp_path / "odd ?%#name")) as other:
        assert other.digest("text") != database.digest("text")


async def test_check_and_change_is_serialised_between_processes(database, home, url):
    await database.write(communities.ensure, COMMUNITY)

    def count(session):
        settings = communities.find(session, COMMUNITY)
        settings.choose(lapse_hours=settings.chosen.get("lapse_hours", 0) + 1)

    with closing(Database.open(home, url=url)) as other:
        await asyncio.gather(*(each.write(count) for each in (database, other) * 50))
    assert (await database.read(communities.policy_for, COMMUNITY)).lapse_hours == 100


async def test_a_read_sees_one_snapshot(database, home, url):
    await database.write(communities.ensure, COMMUNITY)

    def read_twice(session):
        before = len(communities.known(session))
        execute(home, url, "DELETE FROM communities")
        return before, len(communities.known(session))

    assert await database.read(read_twice) == (1, 1)


async def test_an_earlier_database_is_upgraded_but_not_under_a_running_bot(home, url, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.db.database.migrate", lambda engine: migrate(engine, "0005"))
        old = Database.open(home, url=url)
    with closing(old), pytest.raises(InputError, match=r"upgrade the tables, but .* in use"):
        Database.open(home, url=url)
    with closing(Database.open(home, url=url)) as new:
        assert new.digest("text") == old.digest("text")
    assert execute(home, url, "SELECT * FROM alembic_version") == [(revisions()[-1],)]


async def test_a_fence_stops_writes_only_inside_its_block(database):
    def refuse(_):
        raise StorageError("fenced")

    async def write_later():
        await is_time.wait()
        await database.write(communities.ensure, COMMUNITY)

    is_time = asyncio.Event()
    with fenced(refuse):
        later = asyncio.create_task(write_later())
        with pytest.raises(StorageError, match="fenced"):
            await database.write(communities.ensure, COMMUNITY)
        assert await database.read(communities.known) == []
    is_time.set()
    await later


async def test_an_error_never_quotes_the_text(database):
    with pytest.raises(StorageError, match=r"(?i)foreign key") as raised:
        await database.write(pending.add, message("private words"), 1)
    assert "private words" not in f"{raised.value} {raised.value.__cause__}"


async def test_an_error_never_quotes_the_row(database):
    def add_without_a_channel(session):
        communities.ensure(session, COMMUNITY)
        pending.add(session, message("private words"), 1).channel_id = None

    with pytest.raises(StorageError, match=r"(?i)not.null") as raised:
        await database.write(add_without_a_channel)
    assert "private words" not in str(raised.value)


async def test_any_text_and_time_zone_can_be_stored(database):
    east = timezone(timedelta(hours=2))
    odd = replace(message("a\x00b\ud83d", "odd\x00id"), sent_at=datetime(2026, 1, 1, tzinfo=east))
    await database.write(communities.ensure, COMMUNITY)
    added = await database.write(pending.add, odd, 1)
    post = await database.read(pending.get, COMMUNITY, added.id)
    assert (post.text, post.sent_at) == ("a\ufffdb\ufffd", datetime(2025, 12, 31, 22, tzinfo=UTC))
