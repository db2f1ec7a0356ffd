import asyncio
from contextlib import suppress

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord.connection import DiscordConnection
from tests.adapters.discord.recorder import Recorder
from tests.support.discord_server import DiscordServer
from tests.support.discord_sim import DiscordSim


@pytest.fixture
def bot():
    return Recorder()


@pytest.fixture
async def sim(bot):
    async with DiscordSim().running(bot) as running:
        yield running


@pytest.fixture
async def connect(monkeypatch):
    """Makes connections to a loopback server, and puts discord.py's endpoints back afterwards."""
    monkeypatch.setattr(Route, "BASE", Route.BASE)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    made = []

    def make(server, *, token=None, gateway_path="", **shards):
        made.append(
            DiscordConnection(
                server.token if token is None else token,
                api_url=server.api_url,
                gateway_url=server.gateway_url + gateway_path,
                **shards,
            )
        )
        return made[-1]

    yield make
    for connection in made:
        await connection.close()


@pytest.fixture
async def server():
    async with DiscordServer() as running:
        running.general = running.add_channel("general")
        running.review = running.add_channel("review", private=True)
        running.admin = running.add_member("admin", admin=True)
        running.alice = running.add_member("alice")
        yield running
    assert running.violations == []


@pytest.fixture
async def live(server, connect, bot):
    """A connection that is serving `bot`."""
    connection = connect(server)
    serving = asyncio.create_task(connection.serve(bot))
    await server.wait_until_ready()
    yield connection
    serving.cancel()
    with suppress(asyncio.CancelledError):
        await serving
