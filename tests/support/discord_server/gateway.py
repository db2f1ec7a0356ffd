"""The gateway websocket."""

import asyncio
from contextlib import suppress

import discord
from aiohttp import WSMsgType, web

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME = 0, 1, 2, 6
_INVALID_SESSION, _HELLO, _HEARTBEAT_ACK = 9, 10, 11


class Gateway:
    def __init__(self, world, token):
        self._world = world
        self._token = token
        self._missed_an_event = False
        self._shards_by_session = {}
        self._sequence = 0
        self._tasks = set()
        # Each open socket's shard, as (id, count).
        self.sockets = {}
        self.is_down = False
        self.sessions = 0

    async def handle(self, request):
        if self.is_down:
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(socket, frame.json(), str(request.url.with_query(None)))
        finally:
            self.sockets.pop(socket, None)
        return socket

    async def emit(self, event, data):
        sockets = [socket for socket, shard in self.sockets.items() if self._has_guild(*shard)]
        self._missed_an_event |= not sockets
        for socket in sockets:
            # The bot's process may just have been killed.
            with suppress(ConnectionError):
                await self._dispatch(socket, event, data)

    def emit_soon(self, event, data):
        task = asyncio.create_task(self.emit(event, data))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def drop(self, code=4000):
        sockets, self.sockets = self.sockets, {}
        for socket in sockets:
            await socket.close(code=code)

    async def _receive(self, socket, frame, url):
        if frame["op"] == _HEARTBEAT:
            await socket.send_json({"op": _HEARTBEAT_ACK})
        elif frame["op"] == _RESUME and self._missed_an_event:
            await socket.send_json({"op": _INVALID_SESSION, "d": False})
        elif frame["op"] == _RESUME:
            await self._dispatch(socket, "RESUMED", {})
            self.sockets[socket] = self._shards_by_session[frame["d"]["session_id"]]
        elif frame["op"] == _IDENTIFY:
            await self._identify(socket, frame["d"], url.replace("http", "ws", 1))

    async def _identify(self, socket, identity, url):
        wants_content = identity["intents"] & discord.Intents.message_content.flag
        if identity["token"] != self._token:
            await socket.close(code=4004)
        elif wants_content and not self._world.message_content_intent:
            await socket.close(code=4014)
        else:
            self.sessions += 1
            session_id, shard = f"session-{self.sessions}", tuple(identity.get("shard", (0, 1)))
            self._shards_by_session[session_id] = shard
            guild_ids = [self._world.guild_id] if self._has_guild(*shard) else []
            ready = {
                "user": self._world.user(self._world.bot_id),
                "guilds": [{"id": guild_id, "unavailable": True} for guild_id in guild_ids],
                "application": self._world.application(),
                "session_id": session_id,
                "resume_gateway_url": url,
            }
            await self._dispatch(socket, "READY", ready)
            if guild_ids:
                await self._dispatch(socket, "GUILD_CREATE", self._world.guild_event())
                self._missed_an_event = False
            self.sockets[socket] = shard

    def _has_guild(self, shard_id, shard_count):
        return self._world.has_bot and (int(self._world.guild_id) >> 22) % shard_count == shard_id

    async def _dispatch(self, socket, event, data):
        self._sequence += 1
        await socket.send_json({"op": _DISPATCH, "t": event, "s": self._sequence, "d": data})
