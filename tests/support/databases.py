"""Lets one test run on SQLite and on PostgreSQL."""

import sqlite3
from contextlib import closing

import pytest

from storage.db.database import FILENAME
from storage.tables import Table
from tests.support.postgres import sql
from tests.support.samples import stored_bytes

POSTGRES = pytest.param("postgres", marks=pytest.mark.postgres)
BOTH = ["sqlite", POSTGRES]

on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)
on_postgres = pytest.mark.parametrize("url", [POSTGRES], indirect=True)


def url_for(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


def execute(home, url, statement):
    """Behind the product's back."""
    if url:
        return sql(url, statement)
    with closing(sqlite3.connect(home / FILENAME, timeout=30)) as connection, connection:
        return connection.execute(statement).fetchall()


def stored(home, url):
    """SQLite's files, or PostgreSQL's rows."""
    if url is None:
        return stored_bytes(home)
    return repr([sql(url, f"SELECT * FROM {name}") for name in Table.metadata.tables]).encode()
