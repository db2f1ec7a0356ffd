import asyncio

import discord
import pytest

from adapters.discord import sessions
from core.errors import InputError
from tests.adapters.discord.recorder import Recorder
from tests.support.discord_server.records import wait_for


@pytest.fixture(autouse=True)
def no_pause_between_sessions(monkeypatch):
    monkeypatch.setattr(sessions, "IDENTIFY_SECONDS", 0)


async def test_shards_split_across_processes_hear_once_and_sync_once(server, connect):
    splits = ([0, 2], [1])
    connections = [connect(server, shard_count=3, shard_ids=shard_ids) for shard_ids in splits]
    bots = [Recorder(), Recorder()]
    serving = [asyncio.create_task(c.serve(bot)) for c, bot in zip(connections, bots, strict=True)]
    await wait_for(lambda: all(c.connected for c in connections), "every shard")
    await wait_for(lambda: len(server.gateway.sockets) == 3, "every socket")
    assert sorted(server.gateway.sockets.values()) == [(0, 3), (1, 3), (2, 3)]

    await server.post(server.alice, server.general, "hello")
    await (await server.slash(server.alice, server.general, "neutralize", text="hi")).reply("done")

    own = (int(server.guild_id) >> 22) % 3
    assert [len(bot.messages) for bot in bots] == [int(own in shard_ids) for shard_ids in splits]
    assert [call.method for call in server.calls].count("PUT") == 1
    for connection in connections:
        await connection.close()
    await asyncio.gather(*serving)


async def test_with_only_a_count_it_serves_every_shard_and_ends_with_any(server, connect, bot):
    connection = connect(server, shard_count=2)
    serving = asyncio.create_task(connection.serve(bot))
    await wait_for(lambda: len(server.gateway.sockets) == 2, "both shards")
    await next(iter(server.gateway.sockets)).close(code=4011)
    with pytest.raises(InputError, match="POLQUAD_DISCORD_SHARD_COUNT"):
        await serving
    assert not connection.connected
    await wait_for(lambda: not server.gateway.sockets, "the other shard to close")


async def test_connected_follows_the_gateway(server, live, connect, monkeypatch):
    monkeypatch.setattr("discord.backoff.ExponentialBackoff.delay", lambda self: 0.01)
    assert not connect(server).connected
    await wait_for(lambda: live.connected, "a session")
    server.gateway.is_down = True
    await server.gateway.drop()
    await wait_for(lambda: not live.connected, "the drop")
    server.gateway.is_down = False
    await wait_for(lambda: live.connected, "the session to resume")


async def faults(connection):
    return [(each.subject, each.fix) for each in await connection.check() if not each.ok]


async def test_the_check_finds_each_fault_with_no_gateway(server, connect):
    assert [each.ok for each in await connect(server).check()] == [True, True]

    [(subject, fix)] = await faults(connect(server, token="wrong"))
    assert subject == "Discord token" and "Reset Token" in fix

    server.fail_next("GET", "/users/@me", status=503)
    [(_, fix)] = await faults(connect(server))
    assert "network" in fix

    server.world.message_content_intent = False
    application = server.world.application() | {"interactions_endpoint_url": "https://example.com"}
    server.world.application = lambda: application
    [(_, intent), (_, endpoint)] = await faults(connect(server))
    assert "Message Content Intent" in intent and "Interactions Endpoint URL" in endpoint
    assert (server.gateway.sessions, server.world.commands) == (0, [])


async def test_the_library_never_waits_over_two_minutes_to_reconnect(server, connect):
    connect(server)
    backoff = discord.client.ExponentialBackoff()
    assert max(backoff.delay() for _ in range(50)) <= 120
