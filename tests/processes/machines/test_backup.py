import asyncio
import errno
import shutil
import stat
import threading
from contextlib import closing

import pytest

from storage import communities
from storage.db.database import FILENAME, Database
from storage.db.sqlite import sqlite_engine
from storage.migrations import migrate
from tests.processes.machines.installation import contents, fill, next_case_id, on
from tests.support.databases import execute, on_sqlite
from tests.support.rows import case, count
from tests.support.samples import COMMUNITY


def restored(file, folder):
    folder.mkdir()
    shutil.copy(file, folder / FILENAME)
    return folder


def test_a_backup_restores_whole_and_is_made_without_the_key(polquad, home, url, tmp_path):
    on(home, url, fill)
    status, output = polquad("backup", "copy.db")
    assert (status, output[:20]) == (0, "Backed up to copy.db")
    assert stat.S_IMODE((tmp_path / "copy.db").stat().st_mode) == 0o600
    assert b"The words of a post" not in (tmp_path / "copy.db").read_bytes()
    other = restored(tmp_path / "copy.db", tmp_path / "other")
    assert contents(other, None) == contents(home, url)
    assert next_case_id(other, None) == 602


def test_a_backup_is_one_moment_of_a_busy_database(polquad, database, tmp_path):
    def add_a_case_and_count_it(session):
        count(session, flagged=1)
        session.add(case())

    async def keep_writing():
        while not is_done.is_set():
            await database.write(add_a_case_and_count_it)

    asyncio.run(database.write(add_a_case_and_count_it))
    is_done, writer = threading.Event(), threading.Thread(target=asyncio.run, args=[keep_writing()])
    writer.start()
    try:
        assert polquad("backup", "copy.db")[0] == 0
    finally:
        is_done.set()
        writer.join()
    other = restored(tmp_path / "copy.db", tmp_path / "other")
    both = "SELECT (SELECT count(*) FROM cases), (SELECT sum(messages) FROM daily_counts)"
    [(cases, counted)] = execute(other, None, both)
    assert cases == counted > 0


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [(OSError(errno.ENOSPC, "No space"), 1, "disk is full"), (KeyboardInterrupt(), 130, "Interr")],
)
def test_a_failed_backup_leaves_the_last_one(
    polquad, database, tmp_path, monkeypatch, fault, status, words
):
    def fail(_):
        raise fault

    (folder := tmp_path / "backups").mkdir()
    (folder / "copy.db").write_text("last week's")
    monkeypatch.setattr("core.files.os.fsync", fail)
    ended, output = polquad("backup", folder / "copy.db", "--force")
    assert (ended, words in output) == (status, True)
    assert [path.read_text() for path in folder.iterdir()] == ["last week's"]


@on_sqlite
def test_a_bad_destination_is_refused(polquad, database, home, tmp_path):
    (tmp_path / "taken.db").write_text("mine")
    for arguments, words in (
        (["taken.db"], "Add --force"),
        ([home / FILENAME, "--force"], "the bot's own files"),
        ([tmp_path, "--force"], "is not a file"),
        (["missing/copy.db"], "Cannot write missing/copy.db"),
    ):
        status, output = polquad("backup", *arguments)
        assert (status, words in output) == (2, True), output
    assert (tmp_path / "taken.db").read_text() == "mine"


def test_there_must_be_something_to_back_up(polquad, home, tmp_path):
    assert polquad("backup", "copy.db")[0] == 2
    assert not home.exists() and not (tmp_path / "copy.db").exists()


@on_sqlite
def test_a_backup_before_an_upgrade_does_not_make_it(polquad, home, tmp_path):
    home.mkdir()
    migrate(engine := sqlite_engine(home / FILENAME), "0005")
    engine.dispose()
    assert polquad("backup", "copy.db")[0] == 0
    other = restored(tmp_path / "copy.db", tmp_path / "other")
    for folder in (home, other):
        assert execute(folder, None, "SELECT * FROM alembic_version") == [("0005",)]
    with closing(Database.open(other)) as database:
        asyncio.run(database.write(communities.ensure, COMMUNITY))
