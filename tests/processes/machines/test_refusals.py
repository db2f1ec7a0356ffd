"""Databases that must not be used, and servers that cannot be."""

import asyncio
import socket
import sys
import threading
from contextlib import closing

import pytest
from sqlalchemy import text

from core.errors import InputError
from storage import communities
from storage.db.database import FILENAME, Database
from storage.db.encryption import Keys
from storage.db.outage import UnavailableError
from tests.support.databases import execute, on_postgres, on_sqlite, stored
from tests.support.postgres import PASSWORD, sql
from tests.support.samples import COMMUNITY


@pytest.fixture
def nowhere():
    """A loopback port that is ours, and that nothing listens on."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{taken.getsockname()[1]}"


@pytest.mark.parametrize(
    ("url", "journal"),
    [
        ("sqlite", "WAL"),
        ("sqlite", "DELETE"),
        pytest.param("postgres", "", marks=pytest.mark.postgres),
    ],
    indirect=["url"],
)
def test_every_command_leaves_a_newer_database_untouched(
    polquad, environment, home, url, journal, tmp_path, nowhere
):
    environment.update(
        SLACK_BOT_TOKEN="xoxb-1",
        SLACK_APP_TOKEN="xapp-1",
        POLQUAD_SLACK_API_URL=f"http://{nowhere}/",
    )
    Database.open(home, url=url).close()
    execute(home, url, "UPDATE alembic_version SET version_num = '9999'")
    if journal:
        # A restored backup is not in WAL mode, and switching it would change the file.
        execute(home, url, f"PRAGMA journal_mode={journal}")
    environment["POLQUAD_ENCRYPTION_KEY"] = "a key that it would be converted to"
    (tmp_path / "posts.txt").write_text("Hello")
    Database.open(tmp_path / "current").close()

    def as_stored():
        if url:
            return stored(home, url), sql(url, "SELECT count(*) FROM pg_class")
        return (home / FILENAME).read_bytes()

    before = as_stored()
    commands = [
        *(["run"], ["score", "Hi"], ["neutralize", "Hi"], ["scan", "posts.txt"], ["cases"]),
        *(["report", "--out", "report.html"], ["retry"], ["erase"], ["backup", "copy.db"]),
    ]
    if url:
        commands += [["worker"], ["migrate-to", "--from", tmp_path / "current" / FILENAME]]
    else:
        commands += [["migrate-to", f"postgresql://{nowhere}/polquad"]]
    for command in commands:
        status, output = polquad(*command)
        assert (status, "made by a newer release" in output) == (2, True), (command, output)
        assert as_stored() == before, command


@on_sqlite
def test_a_worker_needs_postgresql(polquad, home):
    status, output = polquad("worker")
    assert (status, "A worker needs PostgreSQL" in output, home.exists()) == (2, True, False)


@on_sqlite
@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("me:hunter2@{}/polquad", "Cannot use PostgreSQL at 127.0.0.1"),
        ("{}/polquad?password=hunter2", "Check that the server is running"),
        ("me:x@hunter2@{}/polquad", "as %40"),
        ("127.0.0.1:hunter2/polquad", "should look like"),
    ],
)
def test_a_server_out_of_reach_is_one_line(polquad, environment, nowhere, address, words):
    environment["POLQUAD_DATABASE_URL"] = f"postgresql://{address.format(nowhere)}"
    status, output = polquad("cases")
    assert (status, words in output, output.count("\n")) == (2, True, 1), output
    assert "hunter2" not in output


@on_sqlite
def test_a_missing_driver_says_what_to_install(polquad, environment, nowhere, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    environment["POLQUAD_DATABASE_URL"] = f"postgres://me:hunter2@{nowhere}/polquad"
    status, output = polquad("cases")
    assert (status, "`postgres` extra" in output) == (2, True)


@on_postgres
def test_the_server_refusing_us_is_explained(polquad, environment, url, postgres):
    for wrong, words in (
        (url.replace(PASSWORD, "hunter2"), "password authentication failed"),
        (postgres.url("absent"), '"absent" does not exist'),
        (postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0"), "encoding UTF8"),
    ):
        environment["POLQUAD_DATABASE_URL"] = wrong
        status, output = polquad("cases")
        assert (status, words in output) == (2, True), output
        assert "hunter2" not in output and PASSWORD not in output


def drop_connections(url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    sql(url, f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")


@on_postgres
async def test_a_dropped_connection_is_replaced(database, url):
    def be_cut_off(session):
        communities.ensure(session, COMMUNITY)
        drop_connections(url)
        session.scalar(text("SELECT 1"))

    drop_connections(url)
    with pytest.raises(UnavailableError):
        await database.write(be_cut_off)
    assert await database.read(communities.known) == []
    await database.write(communities.ensure, COMMUNITY)


@on_postgres
async def test_a_process_that_missed_a_change_of_key_writes_nothing(database, home, url):
    drop_connections(url)
    Database.open(home, url=url, keys=Keys("correct horse battery staple")).close()
    with pytest.raises(InputError, match="Start it again"):
        await database.write(communities.ensure, COMMUNITY)


@on_postgres
async def test_a_stalled_transaction_loses_the_write_lock(home, url, monkeypatch):
    monkeypatch.setattr("storage.db.postgres.STALL_SECONDS", 3)
    has_lock, may_wake = threading.Event(), threading.Event()

    def stall(session):
        communities.known(session)
        has_lock.set()
        may_wake.wait(120)
        communities.ensure(session, COMMUNITY)

    with closing(Database.open(home, url=url)) as one, closing(Database.open(home, url=url)) as two:
        stalled = asyncio.create_task(one.write(stall))
        await asyncio.to_thread(has_lock.wait, 60)
        await two.write(communities.known)
        may_wake.set()
        with pytest.raises(UnavailableError):
            await stalled
