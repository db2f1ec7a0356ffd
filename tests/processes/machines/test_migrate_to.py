from contextlib import closing

from storage.admin.copying import copy_tables
from storage.db.database import FILENAME, Database
from storage.db.sqlite import sqlite_engine
from storage.migrations import migrate, revisions
from tests.processes.machines.installation import contents, fill, next_case_id, on
from tests.support.databases import execute, on_postgres, stored
from tests.support.postgres import sql

pytestmark = on_postgres


def tables_in(url):
    return [name for (name,) in sql(url, "SELECT relname FROM pg_stat_user_tables")]


def test_an_installation_moves_whole(polquad, home, url):
    on(home, None, fill)
    before, file = contents(home, None), (home / FILENAME).read_bytes()
    assert all(before[0].values())
    # A first start has left it with tables, and with a hash key of its own.
    Database.open(home, url=url).close()
    sql(url, "CREATE TABLE someone_elses AS SELECT 1")

    status, output = polquad("migrate-to")
    assert (status, "600 in cases" in output) == (0, True), output
    assert contents(home, url) == before
    assert b"The words of a post" not in stored(home, url)
    assert next_case_id(home, url) == 602
    assert (home / FILENAME).read_bytes() == file
    assert "someone_elses" in tables_in(url)


def test_a_backup_of_postgresql_restores_into_another(polquad, home, url, postgres):
    on(home, url, fill)
    other = postgres.new_database()
    assert polquad("backup", "copy.db")[0] == 0
    assert polquad("migrate-to", other, "--from", "copy.db")[0] == 0
    assert contents(home, other) == contents(home, url)
    assert next_case_id(home, other) == 602


def test_an_earlier_release_is_upgraded_on_the_way(polquad, home, url):
    home.mkdir()
    migrate(engine := sqlite_engine(home / FILENAME), "0001")
    engine.dispose()
    row = "(platform, community_id, created_at) VALUES ('slack', 'T', '2026-03-02 12:00:00')"
    execute(home, None, f"INSERT INTO communities {row}")
    assert polquad("migrate-to")[0] == 0
    assert sql(url, "SELECT community_id, version_num FROM communities, alembic_version") == [
        ("T", revisions()[-1])
    ]


def test_a_target_with_data_is_refused(polquad, home, url):
    Database.open(home).close()
    on(home, url, fill)
    before = stored(home, url)
    status, output = polquad("migrate-to")
    assert (status, "is not empty" in output) == (2, True)
    assert stored(home, url) == before


def test_a_running_bot_is_refused_on_either_side(polquad, home, url):
    Database.open(home).close()
    for place in (None, url):
        with closing(Database.open(home, url=place)):
            status, output = polquad("migrate-to")
        assert (status, "is in use" in output) == (2, True)


def test_a_copy_that_differs_is_not_kept(polquad, home, url, monkeypatch):
    on(home, None, fill)

    def with_a_trigger(source, target):
        target.exec_driver_sql(
            "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN NEW.x = 1; RETURN NEW; END'; CREATE TRIGGER spoil BEFORE INSERT ON cases "
            "FOR EACH ROW WHEN (NEW.id = 555) EXECUTE FUNCTION spoil()"
        )
        return copy_tables(source, target)

    monkeypatch.setattr("storage.admin.copying.copy_tables", with_a_trigger)
    status, output = polquad("migrate-to")
    assert (status, "The copy of cases differs" in output) == (1, True)
    assert tables_in(url) == []


def test_a_bad_source_is_refused(polquad, url, tmp_path):
    (tmp_path / "notes.db").write_text("Not a database, though it is long enough to look like one.")
    (tmp_path / "empty.db").touch()
    for arguments, words in (
        ([], "There is no database at"),
        (["--from", "notes.db"], "Cannot open notes.db"),
        (["--from", "empty.db"], "not a polquad database"),
    ):
        status, output = polquad("migrate-to", *arguments)
        assert (status, words in output) == (2, True), output
    assert tables_in(url) == []
