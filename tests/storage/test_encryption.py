import sqlite3
from contextlib import closing

import pytest

from bot.databases import open_database
from bot.settings import load_settings
from core.errors import InputError
from storage import communities, pending
from storage.database import FILENAME, Database
from storage.encryption import Keys
from tests.support.samples import COMMUNITY, STRIDENT, message, stored_bytes

KEY, OTHER_KEY = "correct horse battery staple", "a different key altogether"


async def store(home, keys):
    with closing(Database.open(home, keys=keys)) as database:
        await database.write(communities.ensure, COMMUNITY)
        await database.write(pending.add, message(STRIDENT), 1)
        return database.digest("text")


async def read_back(home, keys):
    with closing(Database.open(home, keys=keys)) as database:
        [post] = await database.read(pending.unscored, COMMUNITY, 10)
        assert (post.text, post.author_name) == (STRIDENT, "Alice Example")
        return database.digest("text")


def is_legible(home):
    return any(words.encode() in stored_bytes(home) for words in (STRIDENT, "Alice Example"))


async def test_text_is_stored_encrypted(home):
    assert await store(home, Keys(KEY)) == await read_back(home, Keys(KEY))
    assert not is_legible(home)
    assert KEY.encode() not in stored_bytes(home)


async def test_turning_it_on_encrypts_what_is_there_and_keeps_the_hashes(home):
    digest = await store(home, Keys())
    assert is_legible(home)
    with closing(Database.open(home, keys=Keys(KEY))):
        assert not is_legible(home)
    assert await read_back(home, Keys(KEY)) == digest


@pytest.mark.parametrize(
    ("keys", "fault"), [(Keys(), "must be set"), (Keys(OTHER_KEY), "is not the key")]
)
async def test_a_wrong_or_missing_key_is_one_line_and_loses_nothing(home, keys, fault):
    digest = await store(home, Keys(KEY))
    with pytest.raises(InputError, match=f"^POLQUAD_ENCRYPTION_KEY {fault}.*$"):
        Database.open(home, keys=keys)
    assert await read_back(home, Keys(KEY)) == digest


async def test_the_key_can_be_changed_and_then_dropped(home):
    digest = await store(home, Keys(KEY))
    for _ in range(2):
        assert await read_back(home, Keys(OTHER_KEY, previous=KEY)) == digest
    with pytest.raises(InputError):
        Database.open(home, keys=Keys(KEY))
    await read_back(home, Keys(previous=OTHER_KEY))
    assert await read_back(home, Keys()) == digest


async def test_a_database_in_use_is_not_converted(home):
    await store(home, Keys())
    with closing(Database.open(home)), pytest.raises(InputError, match="in use"):
        Database.open(home, keys=Keys(KEY))
    await read_back(home, Keys())


async def test_a_conversion_that_fails_changes_nothing(home):
    await store(home, Keys(KEY))
    with closing(sqlite3.connect(home / FILENAME)) as connection, connection:
        connection.execute(
            "CREATE TRIGGER full_disk BEFORE UPDATE ON secrets BEGIN SELECT RAISE(FAIL, 'x'); END"
        )
    with pytest.raises(InputError, match="Cannot open"):
        Database.open(home, keys=Keys(OTHER_KEY, previous=KEY))
    await read_back(home, Keys(KEY))


async def test_the_key_comes_from_the_environment(environment, home):
    await store(home, Keys())
    environment["POLQUAD_ENCRYPTION_KEY"] = "tiny"
    with pytest.raises(InputError, match=r"^POLQUAD_ENCRYPTION_KEY: should have at least 16"):
        load_settings()
    environment["POLQUAD_ENCRYPTION_KEY"] = KEY
    async with open_database(load_settings()):
        assert not is_legible(home)
