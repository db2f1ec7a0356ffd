"""What release 0.1.0 (schema 0010) stored and offered. It wrote the files in `0.1.0/` itself."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import typer

from bot.chat.routes import ButtonRoute, CommandRoute, FormRoute, MessageRoute, read_control_id
from bot.cli import app
from bot.settings import Settings, variable_name
from core.chat.message import Community
from core.chat.policy import Mode, Policy
from storage import communities
from storage.columns import text_columns
from storage.db.database import FILENAME, Database
from storage.db.encryption import Keys
from storage.tables import Table
from tests.support.running_bot import of_kind
from tests.support.samples import CIVIL, ROOT, STRIDENT

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
WITHDRAWN = {"fit-screen", "POLQUAD_SCREEN_FILE", "POLQUAD_STOP_WHEN_HALVED"}
KEYS = {"plain": None, "encrypted": "a key from the first release"}


def restore(name, home, release=RELEASE):
    home.mkdir()
    with closing(sqlite3.connect(home / FILENAME)) as connection:
        connection.executescript((release / f"{name}.sql").read_text(encoding="utf-8"))


def stored_rows(home):
    with closing(sqlite3.connect(home / FILENAME)) as connection:
        connection.row_factory = sqlite3.Row
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")]
            for [name] in tables.fetchall()
            if name not in ("alembic_version", "sqlite_sequence")
        }


def holds(new, old):
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def with_reasons(before, after):
    """The rows as they now are: two marks became reasons, and no case waits to be explained."""
    for old, new in zip(before["cases"], after["cases"], strict=True):
        marks = old.pop("abusive"), old.pop("threat", 0)
        assert marks == (" abuse " in new["reasons"], " threat " in new["reasons"])
        del old["explanation_state"]
    for row in before["cached_scores"]:
        row["marks"] = " ".join(mark for mark in ("abusive", "threat") if row.pop(mark, 0))
    for row in before["receipts"]:
        row["is_always_flagged"] = row.pop("abusive")
    return before


def fields_of(value, prefix=""):
    if isinstance(value, dict):
        inner = (fields_of(each, f"{prefix}{name}.") for name, each in value.items())
        return {prefix + name for name in value}.union(*inner)
    return (
        set().union(*(fields_of(each, prefix) for each in value))
        if isinstance(value, list)
        else set()
    )


@pytest.mark.parametrize("name", KEYS)
async def test_its_database_opens_whole(home, name):
    restore(name, home)
    before = stored_rows(home)
    with closing(Database.open(home, keys=Keys(KEYS[name]))) as database:
        discord = Community("discord", "1")
        policy = await database.read(communities.policy_for, discord)
        channel = await database.read(communities.policy_for, discord, "general")
        untouched = await database.read(communities.policy_for, Community("slack", "T1"), "general")
        sealed = [table for table in Table.metadata.sorted_tables if text_columns(table)]
        texts = await database.read(
            lambda session: {t.name: repr(session.execute(t.select()).all()) for t in sealed}
        )

    assert policy == Policy(
        threshold=6.5,
        positions_on_cards=True,
        mode=Mode.NUDGE,
        cards_per_hour=3,
        lapse_hours=24,
        nudge_cooldown_minutes=5,
        retention_days=365,
        report_hour=0,
        time_zone="Europe/Berlin",
        exempt_members={"7"},
        exempt_groups={"70"},
        moderator_members={"9"},
        moderator_groups={"90"},
    )
    assert (channel.threshold, channel.mode, channel.cards_per_hour) == (9, Mode.SHADOW, 1)
    assert untouched.hide_positions and untouched.threshold == 7
    assert CIVIL in texts["pending_posts"] and STRIDENT in texts["requests"]
    assert "A title" in texts["lens_requests"] and "threshold: default" in texts["audit_log"]

    for row in before["weekly_reports"]:
        row["card_channel_id"] = row.pop("channel_id")
    for table in ("communities", "channels"):
        before[table] = [
            {k: v for k, v in r.items() if not hasattr(policy, k)} for r in before[table]
        ]
    assert holds(stored_rows(home), with_reasons(before, stored_rows(home)))


@pytest.mark.parametrize("name", KEYS)
def test_its_cases_are_listed_as_it_listed_them(polquad, environment, home, name, monkeypatch):
    monkeypatch.setattr("storage.privacy.expiry.now", lambda: datetime(2026, 12, 2, tzinfo=UTC))
    environment["POLQUAD_ENCRYPTION_KEY"] = KEYS[name] or ""
    restore(name, home)
    then = [json.loads(line) for line in (RELEASE / "cases.jsonl").read_text().splitlines()]
    assert len({case["status"] for case in then}) == 6
    assert holds(polquad("cases", "--json").lines, then)


def test_its_json_fields_are_still_given(polquad):
    Path("posts.txt").write_text(STRIDENT)
    Path("article.txt").write_text(f"{CIVIL} " * 12)
    for run in INTERFACE["json"]:
        given = fields_of(polquad(*run["arguments"], "--json").lines)
        assert set(run["fields"]) - given == set(), run["arguments"]


def test_its_commands_flags_and_settings_are_still_taken():
    commands = typer.main.get_command(app).commands
    for name in INTERFACE["commands"].keys() - WITHDRAWN:
        taken = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert set(INTERFACE["commands"][name]) <= taken, name
    assert set(INTERFACE["settings"]) - WITHDRAWN <= set(map(variable_name, Settings.model_fields))
    assert all(name in (ROOT / "CHANGELOG.md").read_text() for name in WITHDRAWN)


def test_its_chat_commands_and_buttons_still_have_a_route():
    for name, kind in (("chat_commands", CommandRoute), ("message_actions", MessageRoute)):
        assert set(INTERFACE[name]) <= {route.spec.name for route in of_kind(kind)}
    for name, kind in (("buttons", ButtonRoute), ("forms", FormRoute)):
        actions = {read_control_id(f"v1:{action}:1")[0] for action in INTERFACE[name]}
        assert actions <= {route.action for route in of_kind(kind)}
