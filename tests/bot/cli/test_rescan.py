"""A second scan adds what is missing, and brings back nothing that has gone."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from adapters.exports import read_export
from core.chat.message import FILE_PLATFORM, Community
from core.clock import now
from storage import communities
from storage.db.database import FILENAME, Database
from storage.intake.receipts import kept_as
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


@pytest.fixture
def direct(polquad):
    """An export in which the file and the channel are both named after a person."""
    author = {"name": "kim", "isBot": False}
    posts = [{"id": post["id"], "content": post["text"], "author": author} for post in POSTS]
    channel = {"id": "5", "type": "DirectTextChat", "name": "Kim Ito"}
    path = Path("Direct Messages - Kim Ito.json")
    path.write_text(json.dumps({"channel": channel, "messages": posts}))
    return read_export(path)


def test_no_stored_id_can_be_worked_out_from_the_file(direct, polquad, home):
    for _ in range(2):
        polquad("scan", direct.path, "--no-rewrite")
        assert counted(home) == len(POSTS)
    [name] = polquad("erase").out.splitlines()
    community = Community(*name.split(":"))
    guesses = ["Kim Ito", direct.name[-12:]]
    for row in direct:
        guesses += [row.key, kept_as(community, row.key), row.channel_id]
    assert not [guess for guess in guesses if guess.encode() in stored_bytes(home)]


def test_a_file_stored_under_unkeyed_ids_keeps_them_until_it_is_erased(direct, polquad, home):
    unkeyed = Community(FILE_PLATFORM, direct.name)
    with closing(Database.open(home)) as database:
        asyncio.run(database.write(communities.ensure, unkeyed))
    polquad("scan", direct.path, "--no-rewrite")
    assert polquad("cases", "--json").column("message") == [row.key for row in direct][:2]
    assert polquad("erase").out.splitlines() == [f"file:{direct.name}"]

    polquad("erase", f"file:{direct.name}", "--yes")
    polquad("scan", direct.path, "--no-rewrite")
    assert polquad("erase").out.startswith("file:direct-messages-")
