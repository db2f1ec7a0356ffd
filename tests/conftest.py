import os
from contextlib import closing
from unittest import mock

import pytest

from storage.database import Database
from tests.support.provider import Provider
from tests.support.samples import teach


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
