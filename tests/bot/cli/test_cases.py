import asyncio
import csv
import io

import pytest

from core.chat.message import Member
from storage import communities
from storage.communities import configuration
from tests.support.samples import ABUSIVE, STRIDENT, STRIDENT_LEFT


@pytest.fixture
def cases(polquad, tmp_path):
    """`polquad cases`, over three open ones."""
    posts = tmp_path / "posts.txt"
    posts.write_text(f"={STRIDENT}\n{STRIDENT_LEFT}\n{ABUSIVE}\n")
    assert polquad("scan", posts, "--no-screen", "--no-rewrite").status == 0
    found = polquad("cases", "--json").lines

    def run(*arguments):
        return polquad("cases", *arguments)

    run.right, run.left, run.abusive = (
        next(case["id"] for case in found if word in case["text"])
        for word in ("traitors", "crooks", "vermin")
    )
    return run


def test_cases_are_decided_filtered_and_exported(cases):
    decided = cases(
        "--json", "--confirm", cases.left, "--dismiss", cases.right, "--reason", "not-political"
    )
    assert decided.column("status") == ["confirmed", "dismissed"]
    assert all(decided.column("decided_at"))

    def ids(*filters):
        return set(cases("--json", *filters).column("id"))

    assert ids("--status", "open") == {cases.abusive}
    assert ids("--status", "open", "--status", "confirmed") == {cases.abusive, cases.left}
    assert ids("--min-magnitude", 9, "--platform", "file") == {cases.left, cases.right}
    assert len(ids("--since", "2020-01-01", "--origin", "flag")) == 3
    for filters in (
        ("--since", "2999-01-01"),
        ("--appealed",),
        ("--channel", "x"),
        ("--channel", "\udcff"),
        ("--platform", "slack"),
    ):
        assert ids(*filters) == set()

    [row] = csv.DictReader(io.StringIO(cases("--csv", "--status", "dismissed").out))
    assert (row["text"], row["dismiss_reason"]) == (f"'={STRIDENT}", "not_political")
    assert "(dismissed, not political)" in cases("--status", "dismissed").out
    assert cases("--json", "--reopen", cases.right).column("status") == ["open"]


def test_a_bad_request_says_why_and_changes_nothing(cases):
    cases("--confirm", cases.left)
    for arguments, problem in [
        (("--confirm", cases.right, "--confirm", 99), "no case 99"),
        (("--confirm", cases.right, "--confirm", cases.left), "already confirmed"),
        (("--confirm", cases.right, "--status", "open"), "Leave out the filters"),
        (("--confirm", "9" * 30), "--confirm"),
        (("--reopen", cases.right), "already open"),
        (("--dismiss", cases.right), "go together"),
        (("--dismiss", cases.right, "--reason", "rude"), "not-political, civil"),
        (("--status", "new"), "open, confirmed"),
        (("--community", "nowhere"), "no community"),
    ]:
        ran = cases(*arguments)
        assert (ran.status, ran.out) == (2, "") and problem in ran.err
    assert len(cases("--json", "--status", "open").lines) == 2


def test_hidden_positions_are_left_out_of_every_listing(polquad, tmp_path, database):
    (posts := tmp_path / "posts.txt").write_text(STRIDENT)
    polquad("scan", posts, "--no-screen")
    assert "(x +9.0" in polquad("cases").out

    def hide(session):
        [known] = communities.known(session)
        configuration.change(
            session, known.community, {"hide_positions": True}, actor=Member("1", "Mo")
        )

    asyncio.run(database.write(hide))
    for flags in ((), ("--confirm", 1)):
        [case] = polquad("cases", "--json", *flags).lines
        for score in (case, case["rewritten"], *case["attempts"]):
            assert score["magnitude"] and score["x"] is score["y"] is score["label"] is None
    [row] = csv.DictReader(io.StringIO(polquad("cases", "--csv").out))
    assert row["x"] == row["y"] == row["label"] == ""
    assert "(x " not in polquad("cases").out
