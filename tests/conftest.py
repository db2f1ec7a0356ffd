import gc
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from unittest import mock

import pytest
from dbos import DBOS
from sqlalchemy import Engine, event, inspect, make_url

from storage.columns import PLAIN, use_cipher
from storage.db.database import Database
from storage.db.sqlite import sqlite_engine
from storage.migrations import migrate
from tests.support.provider import Provider
from tests.support.samples import teach
from tests.support.statements import SharedStatements

STATEMENTS = SharedStatements()
event.listen(Engine, "engine_connect", STATEMENTS.lend_to)
# Before the tests are collected, whose imports make many objects and little garbage.
gc.set_threshold(50_000)


def pytest_collection_finish():
    # The libraries' millions of objects would otherwise be walked again and again.
    gc.freeze()


@event.listens_for(Engine, "connect")
def skip_the_wait_for_the_disk(connection, _):
    if isinstance(connection, sqlite3.Connection):
        with suppress(sqlite3.Error):  # Some tests open files that are no database.
            connection.execute("PRAGMA synchronous=OFF")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "empty.db"
    engine = sqlite_engine(file)
    migrate(engine)
    engine.dispose()
    return file


@pytest.fixture(autouse=True)
def from_template(template, monkeypatch):
    """A new SQLite database is a copy of one that the migrations have built."""

    def copy_or_migrate(engine):
        if engine.dialect.name != "sqlite" or inspect(engine).get_table_names():
            return migrate(engine)
        with closing(sqlite3.connect(template)) as source, closing(engine.raw_connection()) as new:
            return source.backup(new.driver_connection)

    monkeypatch.setattr("storage.db.database.migrate", copy_or_migrate)


@pytest.fixture(scope="session", autouse=True)
def queues_from_template(tmp_path_factory):
    """A new jobs.db is a copy of the first that DBOS has migrated in this process."""
    file, build = tmp_path_factory.mktemp("queues") / "empty.db", DBOS.migrate

    def copy(url):
        is_first = not file.exists()
        if is_first:
            build(url)
        with (
            closing(sqlite3.connect(file)) as kept,
            closing(sqlite3.connect(make_url(url).database)) as new,
        ):
            source, target = (new, kept) if is_first else (kept, new)
            target.execute("PRAGMA synchronous=OFF")
            source.backup(target)

    with mock.patch.object(DBOS, "migrate", copy):
        yield


@pytest.fixture(autouse=True)
def ciphers_stay_apart(monkeypatch):
    """A shared statement would use the cipher that its first engine is given later."""

    def use(dialect, cipher):
        use_cipher(dialect, cipher)
        if cipher is not PLAIN:
            STATEMENTS.clear()

    monkeypatch.setattr("storage.db.encryption.use_cipher", use)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    """For tests marked `postgres`. They fail if its programs are missing."""
    from tests.support.postgres import PostgresServer

    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture
def url():
    """Where `database` is, when it is not in `home`."""
    return


@pytest.fixture
def database(home, url):
    with closing(Database.open(home, url=url)) as opened:
        yield opened


@pytest.fixture
def llm():
    """A loopback provider that knows the posts in `tests.support.samples`."""
    with Provider() as provider:
        yield teach(provider)


@pytest.fixture
def environment(tmp_path, home, monkeypatch):
    """An empty working folder, and none of the developer's own settings or tokens."""
    monkeypatch.chdir(tmp_path)
    ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    with mock.patch.dict(os.environ, kept | {"POLQUAD_HOME": str(home)}, clear=True):
        yield os.environ


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = shutil.which("chromium") or shutil.which("chromium-browser")
    assert found, "The browser tests need chromium on PATH."
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=found)) as launched,
    ):
        yield launched
