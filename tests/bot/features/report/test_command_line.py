import json
import logging
from pathlib import Path

import pytest

from bot.cli import main
from tests.support.rows import NOON
from tests.support.samples import CIVIL, REWRITE, STRIDENT, STRIDENT_LEFT


@pytest.fixture
def polquad(environment, llm, capsys, monkeypatch, home):
    home.mkdir()
    environment.update(llm.env)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.fixture
def scanned(polquad):
    for name, texts in (("a.jsonl", [STRIDENT, STRIDENT_LEFT, CIVIL]), ("b.jsonl", [CIVIL])):
        fields = {"author": "Morgan", "channel": "lobby", "timestamp": NOON.isoformat()}
        Path(name).write_text("\n".join(json.dumps({"text": text} | fields) for text in texts))
        assert polquad(f"scan {name} --no-screen")[0] == 0


def test_each_scanned_file_has_a_part_of_its_own(polquad, scanned):
    status, out, _ = polquad("report --all --out r.html")
    page = Path("r.html").read_text()
    assert status == 0
    assert "a.jsonl, 2 March 2026: 2 of 3 messages were flagged." in out
    assert "b.jsonl, 2 March 2026: Nothing was flagged in 1 message." in out
    assert "This page covers 2 communities" in page
    assert (page.count('<line class="arrow"'), page.count("#lobby")) == (2, 2)
    assert not any(words in page for words in ("Morgan", "traitors", REWRITE[-20:]))

    _, out, _ = polquad("report --all --out r.html --community a.jsonl --json")
    [part] = json.loads(out)["communities"]
    assert (part["community"][:7], part["seen"], part["flagged"]) == ("a.jsonl", 3, 2)
    assert "b.jsonl" not in Path("r.html").read_text()


def test_the_default_is_the_last_full_week(polquad, scanned, monkeypatch):
    monkeypatch.setattr("bot.features.report.gather.now", lambda: NOON.replace(day=8))
    _, out, err = polquad("report --out r.html")
    assert "23 February to 1 March 2026: No messages were seen." in out
    assert "Add --all" in err

    monkeypatch.setattr("bot.features.report.gather.now", lambda: NOON.replace(day=9))
    assert "2 to 8 March 2026: 2 of 3" in polquad("report --out r.html")[1]


def test_an_empty_database_gives_a_page_that_says_so(polquad):
    assert polquad("report --out r.html")[0] == 0
    assert "Nothing is stored yet." in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "--out"),
        ("--out polquad.db", "ends in .html"),
        ("--out missing/r.html", "Cannot write missing/r.html"),
        ("--out r.html --community 9", "There is no community '9'"),
    ],
)
def test_bad_input_is_explained(polquad, arguments, complaint):
    status, _, err = polquad(f"report {arguments}")
    assert status == 2
    assert complaint in err
