import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from adapters.models.encoder import SentenceEncoder
from core.chat.message import Community
from storage.db.database import Database
from storage.db.encryption import Keys
from tests.support.provider import Provider, http_error
from tests.support.rows import set_channels

KEY = "a key that is long enough"


@pytest.fixture
def doctor(polquad, servers, environment):
    discord, slack = servers
    environment.update(discord.environment | slack.env, POLQUAD_ENCRYPTION_KEY=KEY)
    SentenceEncoder().embed(["Downloaded, as after a first start."])

    async def run(*arguments):
        return await asyncio.to_thread(polquad, "doctor", *arguments)

    return run


@pytest.fixture
async def set_up(servers, home):
    """Each server's `subject` is how the doctor names it."""
    discord, slack = servers
    ids = {"discord": (discord, discord.guild_id), "slack": (slack, slack.team_id)}

    async def choose(platform, review, watched):
        server, community_id = ids[platform]
        server.subject = f"{platform.title()} {community_id}"
        with closing(Database.open(home, keys=Keys(KEY))) as database:
            community = Community(platform, str(community_id))
            await database.write(set_channels, community, str(review), [*map(str, watched)])

    for platform, (server, _) in ids.items():
        await choose(platform, server.review, [server.general])
    return choose


def having(status, ran):
    """What each check with this status says, fix included."""
    found = [line for line in ran.lines if line["status"] == status]
    assert all(bool(line["fix"]) == (status != "ok") for line in found)
    return {
        name: " ".join(f"{line['detail']} {line['fix']}" for line in found if line["check"] == name)
        for name in {line["check"] for line in found}
    }


async def test_a_sound_installation_passes_and_is_left_as_it_was(doctor, servers, set_up, home):
    discord, slack = servers
    before = (home / "polquad.db").read_bytes()
    ran = await doctor("--json")
    assert (ran.status, set(ran.column("status"))) == (0, {"ok"})
    subjects = {"Settings", "Disk", "Database", "Slack scopes", "Screen", "Model"}
    assert subjects | {discord.subject, slack.subject} <= set(ran.column("check"))
    assert (home / "polquad.db").read_bytes() == before
    assert not (slack.is_connected or slack.messages(slack.review))
    assert not discord.bot_messages(discord.review)


async def test_before_the_first_start_nothing_is_created_or_downloaded(
    doctor, environment, tmp_path, monkeypatch
):
    environment.update(POLQUAD_FALLBACK_MODEL="local", XDG_CACHE_HOME=str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("adapters.models.local.model.find_spec", lambda _: True)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=50e9))
    ran = await doctor("--json")
    assert (ran.status, having("warning", ran).keys()) == (0, {"Fallback model"})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("days", "remark"), [(-1, "ended on"), (30, "ends on"), (400, None)])
async def test_a_model_that_ends_soon_is_warned_of(doctor, monkeypatch, days, remark):
    day = datetime.now(UTC).date() + timedelta(days)
    monkeypatch.setattr("adapters.models.hosted.listing.last_day", lambda _: day)
    warning = having("warning", await doctor("--json")).get("Model")
    assert f"{remark} {day}" in warning if remark else warning is None


async def test_every_fault_is_found_in_one_run(doctor, servers, set_up, environment, llm):
    _, slack = servers
    await set_up("slack", slack.general, ["CGONE"])
    Path(".env").write_text("POLQUAD_TRESHOLD=5\nOTHER_KEY=x")
    Path(".env").chmod(0o644)
    llm.fault = http_error(401)
    with Provider() as fallback:
        environment.update(
            DISCORD_TOKEN="revoked",
            SLACK_APP_TOKEN="xapp-revoked",
            POLQUAD_FALLBACK_MODEL="openai/spare",
            POLQUAD_FALLBACK_API_BASE=fallback.url,
            POLQUAD_DAILY_DOLLARS="1",
        )
        ran = await doctor("--json")
    failed, warnings = having("failed", ran), having("warning", ran)
    assert ran.status == 1
    assert failed.keys() == {"Discord token", "Slack app token", slack.subject, "Model"}
    assert "Reset Token" in failed["Discord token"]
    assert "API key" in failed["Model"]
    for fault in ("#general is open to every member", "CGONE is deleted"):
        assert fault in failed[slack.subject]
    for advice in ("Did you mean POLQUAD_THRESHOLD?", "chmod 600 .env"):
        assert advice in warnings["Settings"]
    assert "no known price" in warnings["Budget"]
    assert "Fallback model" in having("ok", ran)
    assert not any(secret in ran.out + ran.err for secret in ("-revoked", slack.bot_token, KEY))


async def test_a_missing_intent_scope_and_permission(doctor, servers, set_up):
    discord, slack = servers
    discord.world.message_content_intent = False
    slack.workspace.scopes.remove("files:write")
    await set_up("discord", 404, [discord.general])
    failed = having("failed", await doctor("--json"))
    assert failed.keys() == {"Discord intent", "Slack scopes", discord.subject}
    assert "files:write" in failed["Slack scopes"]
    assert "review channel 404 is deleted, or hidden" in failed[discord.subject]


async def test_bad_settings_are_all_listed_and_nothing_is_tried_on_a_default(
    doctor, environment, llm
):
    environment.update(POLQUAD_THRESHOLD="99", POLQUAD_FALLBACK_API_BASE="nowhere")
    del environment["SLACK_APP_TOKEN"]
    ran = await doctor("--json")
    failed = having("failed", ran)
    assert (ran.status, failed.keys(), llm.requests) == (2, {"Settings", "Slack"}, [])
    assert all(name in failed["Settings"] for name in ("THRESHOLD", "FALLBACK_API_BASE"))
    assert "Not checked" in having("warning", ran)["Model"]
    assert "Discord token" in having("ok", ran)


@pytest.mark.parametrize("fault", ["is not the key", "newer release", "not a database"])
async def test_a_database_that_would_be_refused(doctor, set_up, environment, home, fault):
    path = home / "polquad.db"
    if fault == "is not the key":
        environment["POLQUAD_ENCRYPTION_KEY"] = KEY.upper()
    elif fault == "newer release":
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    else:
        path.write_text("damaged" * 1000)
    before = path.read_bytes()
    ran = await doctor("--json")
    assert fault in having("failed", ran)["Database"]
    assert (ran.status, path.read_bytes(), "Model" in having("ok", ran)) == (1, before, True)


async def test_a_full_disk_and_no_platform_in_words(doctor, environment, monkeypatch):
    environment.update(DISCORD_TOKEN="", SLACK_BOT_TOKEN="", SLACK_APP_TOKEN="")
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    ran = await doctor()
    printed = " ".join(ran.out.split())
    for words in ("FAILED Platforms:", "Fix: Run `polquad init`", "0.00 GB free", "failed: 2"):
        assert words in printed
