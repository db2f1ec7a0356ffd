"""Damage stays small and is named, and a file is replaced whole or not at all."""

import csv
import errno
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from storage.columns import DAMAGED
from storage.db.database import FILENAME
from tests.support.samples import REWRITE, STRIDENT, STRIDENT_LEFT


@pytest.fixture
def scanned(polquad, environment, home):
    environment["POLQUAD_ENCRYPTION_KEY"] = "a key that is long enough"
    Path("chat.txt").write_text(f"{STRIDENT}\n{STRIDENT_LEFT} text;=1+1;x\n")
    assert polquad("scan", "chat.txt").status == 0
    return home / FILENAME


def execute(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        return connection.execute(statement).fetchall()


def database_check(polquad):
    [check] = [it for it in polquad("doctor", "--json").lines if it["check"] == "Database"]
    return check


@pytest.mark.parametrize("spoilt", ["'gAAAA-spoilt'", "x'00ff'", "CAST(x'ff41' AS TEXT)"])
def test_work_goes_on_around_a_damaged_text(polquad, scanned, environment, spoilt):
    assert database_check(polquad)["status"] == "ok"
    execute(scanned, f"UPDATE cases SET text = {spoilt}, result = {spoilt} WHERE id = 1")
    listed = polquad("cases", "--json")
    assert listed.column("text")[0] == DAMAGED and listed.column("rewrite") == [None, REWRITE]
    assert "case 1 is damaged" in listed.err
    check = database_check(polquad)
    assert check["status"] == "failed" and "in case 1." in check["detail"]
    assert polquad("report", "--all", "--out", "r.html").status == 0

    environment["POLQUAD_PREVIOUS_ENCRYPTION_KEY"] = environment.pop("POLQUAD_ENCRYPTION_KEY")
    assert polquad("cases", "--json").column("rewrite") == [None, REWRITE]
    assert "in case 1." in database_check(polquad)["detail"]
    [community] = polquad("erase").out.splitlines()
    assert polquad("erase", community, "--yes").status == 0


def test_doctor_finds_zeroed_pages_and_other_tables_still_serve(polquad, scanned):
    [(page,)] = execute(scanned, "SELECT rootpage FROM sqlite_master WHERE name = 'pending_posts'")
    [(size,)] = execute(scanned, "PRAGMA page_size")
    with scanned.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    check = database_check(polquad)
    assert check["status"] == "failed" and ".recover" in check["fix"]
    assert polquad("cases", "--json").column("id") == [1, 2]
    failed = polquad("scan", "chat.txt")
    assert failed.status == 1 and "polquad doctor" in failed.err


def test_a_full_disk_leaves_last_weeks_report(polquad, scanned, monkeypatch):
    def fill_up(file, text, **_):
        file.write_bytes(text[:10].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("r.html").write_text("last week")
    before = set(Path().iterdir())
    monkeypatch.setattr(Path, "write_text", fill_up)
    failed = polquad("report", "--all", "--out", "r.html")
    assert failed.status == 2 and "No space left" in failed.err
    assert Path("r.html").read_text() == "last week" and set(Path().iterdir()) == before


@pytest.mark.parametrize("command", [["cases"], ["scan", "chat.txt"], ["backup", "b.db"]])
def test_an_emptied_database_is_not_taken_for_a_new_one(polquad, scanned, command):
    scanned.write_bytes(b"")
    refused = polquad(*command)
    assert refused.status == 2 and "0 bytes" in refused.err and scanned.stat().st_size == 0
    assert "0 bytes" in database_check(polquad)["detail"]


@pytest.mark.parametrize("command", [["cases"], ["report", "--out", "r.html"], ["erase"]])
def test_a_mistyped_home_is_named_and_not_made(polquad, command):
    refused = polquad(*command, "--home", "hoem")
    assert refused.status == 2 and "no data folder at" in refused.err and not Path("hoem").exists()


def test_a_read_only_home_is_backed_up_without_writing_to_it(polquad, scanned, monkeypatch):
    monkeypatch.setattr("storage.db.sqlite.os.access", lambda path, _: Path(path) != scanned.parent)
    before = set(scanned.parent.iterdir())
    assert polquad("backup", "b.db").status == 0
    assert execute("b.db", "SELECT count(*) FROM cases") == [(2,)]
    assert set(scanned.parent.iterdir()) == before


@pytest.mark.parametrize("separator", ",;")
def test_no_separator_makes_a_formula_of_a_post(polquad, scanned, separator):
    exported = polquad("cases", "--csv").out
    cells = [cell for row in csv.reader(io.StringIO(exported), delimiter=separator) for cell in row]
    assert any("1+1" in cell for cell in cells) and not any(cell.startswith("=") for cell in cells)
