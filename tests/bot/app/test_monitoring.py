import asyncio
import socket
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from bot.app.monitoring import monitoring
from bot.runtime import open_runtime
from bot.settings_loading import load_settings
from core.errors import ProviderError
from core.models import Post
from core.usage import Meter
from storage.db.outage import DiskFullError
from tests.bot.app.endpoints import get, samples
from tests.support.provider import http_error
from tests.support.samples import eventually


@pytest.fixture
def monitored(polquad, environment, port):
    environment["POLQUAD_MONITOR_PORT"] = str(port)

    @asynccontextmanager
    async def start(*connections):
        async with (
            open_runtime(load_settings(), pause_seconds=0.1) as runtime,
            monitoring(runtime, connections),
        ):
            yield runtime

    return start


async def codes(port):
    return [(await get(port, path)).status for path in ("health", "ready")]


async def test_trouble_outside_is_shown_but_asks_for_no_restart(monitored, port, llm, polquad):
    slack = SimpleNamespace(platform=SimpleNamespace(name="slack"), connected=True)
    async with monitored(slack) as runtime:
        assert await codes(port) == [200, 200]
        slack.connected = False
        llm.fault = http_error(401)
        with pytest.raises(ProviderError):
            await runtime.models.main.model.score([Post("Hello")], Meter())
        await eventually(lambda: runtime.models.trouble, 60)
        runtime.database.outage.report(DiskFullError("The disk is full."))
        assert await codes(port) == [200, 503]
        ran = await asyncio.to_thread(polquad, "health")
        metrics = await samples(port)
    assert ran.status == 0
    for words in ("degraded", "Slack is not connected", "API key", "The disk is full"):
        assert words in ran.out
    assert (metrics["polquad_connected", "slack"], metrics["polquad_model", "paused"]) == (0, 1)
    assert metrics["polquad_database_up",] == 0


async def test_a_damaged_database_fails(monitored, port, polquad):
    async with monitored() as runtime:
        await runtime.database.write(lambda session: session.exec(text("DROP TABLE daily_counts")))
        assert await codes(port) == [503, 503]
        ran = await asyncio.to_thread(polquad, "health", "--json")
        assert (await samples(port))["polquad_health", "failing"] == 1
    assert (ran.status, ran.column("status")) == (1, ["failing"])


async def test_a_stuck_database_fails_only_once_it_has_lasted(monitored, port, monkeypatch):
    monkeypatch.setattr("bot.app.monitoring.PATIENCE_SECONDS", 0.01)
    release = threading.Event()
    async with monitored() as runtime:
        # On SQLite this holds the only thread.
        stuck = asyncio.create_task(runtime.database.read(lambda _: release.wait(60)))
        try:
            assert await codes(port) == [200, 503]
            monkeypatch.setattr("bot.app.monitoring.STUCK_SECONDS", 0)
            assert await codes(port) == [503, 503]
        finally:
            release.set()
            await stuck
        monkeypatch.setattr("bot.app.monitoring.PATIENCE_SECONDS", 60)
        assert await codes(port) == [200, 200]


async def test_a_port_in_use_is_only_a_warning(monitored, environment, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        environment["POLQUAD_MONITOR_PORT"] = str(taken.getsockname()[1])
        async with monitored():
            assert "its own POLQUAD_MONITOR_PORT" in caplog.text


def test_the_command_fails_when_nothing_answers_or_the_endpoint_is_off(polquad, environment, port):
    environment["POLQUAD_MONITOR_PORT"] = str(port)
    assert polquad("health").status == 1
    environment["POLQUAD_MONITOR_PORT"] = "0"
    assert polquad("health").status == 2
