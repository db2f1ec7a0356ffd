import json

import pytest

from tests.support.samples import STRIDENT, STRIDENT_LEFT, stored_bytes


@pytest.fixture
def community(polquad, tmp_path):
    rows = [{"author": "ann", "text": STRIDENT}, {"author": "ben", "text": STRIDENT_LEFT}]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert polquad("scan", "posts.jsonl", "--no-screen", "--no-rewrite").status == 0
    [name] = polquad("erase").out.splitlines()
    return name


def test_a_member_and_then_the_community_are_erased(polquad, community, home):
    assert "Erased 1 text" in polquad("erase", community, "--member", "ann", "--yes").out
    assert polquad("cases", "--json").column("text") == [None, STRIDENT_LEFT]
    assert STRIDENT.encode() not in stored_bytes(home)

    assert polquad("erase", community, "--yes").status == 0
    assert polquad("cases", "--json").lines == []
    assert STRIDENT_LEFT.encode() not in stored_bytes(home)


def test_nothing_is_erased_by_accident(polquad, community):
    for arguments in ([community], ["discord:1", "--yes"], [community, "--member", "", "--yes"]):
        ran = polquad("erase", *arguments)
        assert (ran.status, len(ran.err.splitlines())) == (2, 1)
    assert polquad("cases", "--json").column("text") == [STRIDENT, STRIDENT_LEFT]
