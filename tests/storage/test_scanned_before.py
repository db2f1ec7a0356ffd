"""What earlier releases kept of a scanned file."""

from contextlib import closing
from datetime import date, datetime

from sqlalchemy import MetaData, Table

from core.chat.message import FILE_PLATFORM, Community, MessageRef
from core.clock import now
from storage.db.database import Database
from storage.db.encryption import Keys
from storage.intake import receipts, rescans
from storage.migrations import migrate
from storage.privacy import erase_member, scrub
from tests.support.databases import stored

FILE = Community(FILE_PLATFORM, "posts")


def insert(session, table, **values):
    """With a zero of the right type in each other column that needs a value."""
    zeros = {object: {}, datetime: now(), date: now().date()}
    columns = Table(table, MetaData(), autoload_with=session.connection())
    needed = {it.name: it.type.python_type for it in columns.c if not it.nullable}
    row = {name: zeros[kind] if kind in zeros else kind() for name, kind in needed.items()}
    owner = {"platform": FILE.platform, "community_id": FILE.id}
    session.exec(columns.insert().values(row | owner | values))


def fill(session):
    insert(session, "communities")
    for name, outcome in ("kept", "flagged"), ("erased", "flagged"), ("calm", "scored"):
        insert(session, "receipts", message_id=name, outcome=outcome)
    insert(session, "cases", message_id="kept")


async def test_its_receipts_are_still_found_and_a_case_that_went_is_closed(home, url, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.db.database.migrate", lambda engine: migrate(engine, "0015"))
        with closing(Database.open(home, url=url)) as database:
            await database.write(fill)

    refs = [MessageRef(FILE, "", name) for name in ("kept", "erased", "calm")]
    with closing(Database.open(home, url=url)) as database:
        found = await database.read(receipts.find_all, FILE, refs)
    assert [found[ref].is_closed for ref in refs] == [False, True, False]


async def test_an_erased_author_is_known_only_by_a_keyed_hash(home, url, monkeypatch):
    keys = Keys("a key that only the operator has")
    unkeyed = {name: receipts.kept_as(FILE, name) for name in ("ann", "bob", "cy")}
    with monkeypatch.context() as earlier:
        earlier.setattr("storage.db.database.migrate", lambda engine: migrate(engine, "0021"))
        with closing(Database.open(home, url=url, keys=keys)) as database:
            await database.write(insert, "communities")
            await database.write(insert, "erased_authors", author_hash=unkeyed["ann"])
    with closing(Database.open(home, url=url, keys=keys)) as database:
        await database.write(erase_member, FILE, "bob")
        await scrub(database)
    with closing(Database.open(home, url=url, keys=keys)) as database:
        gone = await database.read(rescans.Gone, FILE, [])
    assert [gone.was_erased(name, None) for name in unkeyed] == [True, True, False]
    assert not any(each.encode() in stored(home, url) for each in unkeyed.values())
