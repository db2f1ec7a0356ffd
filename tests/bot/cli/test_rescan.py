"""A second scan adds what is missing, and brings back nothing that has gone."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from core.clock import now
from storage.db.database import FILENAME
from tests.support.samples import CHAT, CIVIL, STRIDENT, STRIDENT_LEFT, stored_bytes

POSTS = [
    {"id": "first-post", "author": "annabel", "text": STRIDENT},
    {"id": "2", "author": "ben", "text": STRIDENT_LEFT, "reply_to": "first-post"},
    {"id": "3", "author": "annabel", "text": CIVIL},
    {"id": "4", "author": "ben", "text": CHAT},
]


@pytest.fixture
def scan(polquad):
    def run(*flags, posts=POSTS):
        rows = (json.dumps({"date": "2025-03-01"} | post) for post in posts)
        Path("posts.jsonl").write_text("\n".join(rows))
        return polquad("scan", "posts.jsonl", "--no-rewrite", "--json", *flags)

    assert run().column("outcome") == ["flagged", "flagged", "scored", "screened"]
    return run


def counted(home):
    with closing(sqlite3.connect(home / FILENAME)) as database:
        return database.execute("SELECT sum(messages) FROM daily_counts").fetchone()[0]


def test_an_erased_members_posts_are_not_stored_again_even_as_a_quote(scan, polquad, home):
    [name] = polquad("erase").out.splitlines()
    assert "Erased 2 texts" in polquad("erase", name, "--member", "annabel", "--yes").out

    again = scan("--threshold", 3)
    assert again.column("outcome") == ["skipped", "flagged", "skipped", "screened"]
    assert "Skipped 2 posts" in again.err
    assert polquad("cases", "--json").column("text") == [None, STRIDENT_LEFT]
    assert not [it for it in (STRIDENT, CIVIL, "annabel") if it.encode() in stored_bytes(home)]

    tomorrow = (now() + timedelta(days=1)).isoformat()
    scan(posts=[*POSTS, {"author": "annabel", "text": STRIDENT, "date": tomorrow}])
    assert polquad("cases", "--json").column("text") == [None, STRIDENT_LEFT, STRIDENT]


def test_what_has_expired_is_not_reopened_or_counted_twice(scan, polquad, home, monkeypatch):
    polquad("cases", "--dismiss", 1, "--reason", "civil")
    with monkeypatch.context() as later:
        later.setattr("storage.privacy.expiry.now", lambda: now() + timedelta(days=400))
        assert polquad("cases", "--json").column("status") == ["dismissed", "closed"]
    assert b"first-post" not in stored_bytes(home)

    again = scan("--threshold", 3)
    assert again.column("outcome") == ["flagged", "flagged", "flagged", "screened"]
    assert "2 posts whose case has expired" in again.err
    assert polquad("cases", "--json").column("text") == [None, None, CIVIL]
    assert counted(home) == len(POSTS)
