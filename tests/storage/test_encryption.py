from contextlib import closing

import pytest

from bot.database import open_database
from bot.settings_loading import load_settings
from core.errors import InputError
from storage import communities
from storage.db.database import Database
from storage.db.encryption import Keys
from storage.intake import pending
from tests.support.databases import execute, stored
from tests.support.rows import unscored
from tests.support.samples import COMMUNITY, STRIDENT, message

KEY, OTHER_KEY = "correct horse battery staple", "a different key altogether"


async def store(home, url, keys):
    with closing(Database.open(home, url=url, keys=keys)) as database:
        await database.write(communities.ensure, COMMUNITY)
        await database.write(pending.add, message(STRIDENT), 1)
        return database.digest("text")


async def read_back(home, url, keys):
    with closing(Database.open(home, url=url, keys=keys)) as database:
        [post] = await database.read(unscored, COMMUNITY, 10)
        assert (post.text, post.author_name) == (STRIDENT, "Alice Example")
        return database.digest("text")


def is_legible(home, url):
    return any(words.encode() in stored(home, url) for words in (STRIDENT, "Alice Example"))


async def test_text_is_stored_encrypted(home, url):
    assert await store(home, url, Keys(KEY)) == await read_back(home, url, Keys(KEY))
    assert not is_legible(home, url)
    assert KEY.encode() not in stored(home, url)


async def test_turning_it_on_encrypts_what_is_there_and_keeps_the_hashes(home, url):
    digest = await store(home, url, Keys())
    assert is_legible(home, url)
    with closing(Database.open(home, url=url, keys=Keys(KEY))):
        assert not is_legible(home, url)
    assert await read_back(home, url, Keys(KEY)) == digest


@pytest.mark.parametrize(
    ("keys", "fault"), [(Keys(), "must be set"), (Keys(OTHER_KEY), "is not the key")]
)
async def test_a_wrong_or_missing_key_is_one_line_and_loses_nothing(home, url, keys, fault):
    digest = await store(home, url, Keys(KEY))
    with pytest.raises(InputError, match=f"^POLQUAD_ENCRYPTION_KEY {fault}.*$"):
        Database.open(home, url=url, keys=keys)
    assert await read_back(home, url, Keys(KEY)) == digest


async def test_the_key_can_be_changed_and_then_dropped(home, url):
    digest = await store(home, url, Keys(KEY))
    for _ in range(2):
        assert await read_back(home, url, Keys(OTHER_KEY, previous=KEY)) == digest
    with pytest.raises(InputError):
        Database.open(home, url=url, keys=Keys(KEY))
    await read_back(home, url, Keys(previous=OTHER_KEY))
    assert await read_back(home, url, Keys()) == digest


async def test_a_database_in_use_is_not_converted(home, url):
    await store(home, url, Keys())
    with closing(Database.open(home, url=url)), pytest.raises(InputError, match="in use"):
        Database.open(home, url=url, keys=Keys(KEY))
    await read_back(home, url, Keys())


async def test_a_conversion_that_fails_changes_nothing(home, url):
    await store(home, url, Keys(KEY))
    if url:
        fault = "ALTER TABLE secrets ADD CHECK (name <> 'hash_key') NOT VALID"
    else:
        fault = "CREATE TRIGGER fault BEFORE UPDATE ON secrets BEGIN SELECT RAISE(FAIL, 'x'); END"
    execute(home, url, fault)
    with pytest.raises(InputError, match=r"^Cannot "):
        Database.open(home, url=url, keys=Keys(OTHER_KEY, previous=KEY))
    await read_back(home, url, Keys(KEY))


async def test_the_key_comes_from_the_environment(environment, home, url):
    await store(home, url, Keys())
    environment["POLQUAD_DATABASE_URL"] = url or ""
    environment["POLQUAD_ENCRYPTION_KEY"] = "tiny"
    with pytest.raises(InputError, match=r"^POLQUAD_ENCRYPTION_KEY: should have at least 16"):
        load_settings()
    environment["POLQUAD_ENCRYPTION_KEY"] = KEY
    async with open_database(load_settings()):
        assert not is_legible(home, url)


async def test_more_rows_than_a_batch_are_converted(home, url):
    texts = [f"{STRIDENT} {number}" for number in range(1100)]

    def add_all(session):
        communities.ensure(session, COMMUNITY)
        for number, text in enumerate(texts):
            pending.add(session, message(text, str(number)), 1)

    with closing(Database.open(home, url=url)) as database:
        await database.write(add_all)
    with closing(Database.open(home, url=url, keys=Keys(KEY))) as database:
        posts = await database.read(unscored, COMMUNITY, 2000)
    assert [post.text for post in posts] == texts
    assert not is_legible(home, url)
