"""The gateway websocket."""

import asyncio
from contextlib import suppress

import discord
from aiohttp import WSMsgType, web

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _HELLO, _HEARTBEAT_ACK = 0, 1, 2, 6, 10, 11


class Gateway:
    def __init__(self, world, token, *, message_content_intent):
        self._world = world
        self._token = token
        self._allows_content = message_content_intent
        self._sequence = 0
        self._tasks = set()
        self.sockets = set()
        self.sessions = 0

    async def handle(self, request):
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        await socket.send_json({"op": _HELLO, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(socket, frame.json(), str(request.url.with_query(None)))
        finally:
            self.sockets.discard(socket)
        return socket

    async def emit(self, event, data):
        for socket in list(self.sockets):
            # The bot's process may just have been killed.
            with suppress(ConnectionError):
                await self._dispatch(socket, event, data)

    def emit_soon(self, event, data):
        task = asyncio.create_task(self.emit(event, data))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def drop(self, code=4000):
        sockets, self.sockets = self.sockets, set()
        for socket in sockets:
            await socket.close(code=code)

    async def _receive(self, socket, frame, url):
        if frame["op"] == _HEARTBEAT:
            await socket.send_json({"op": _HEARTBEAT_ACK})
        elif frame["op"] == _RESUME:
            await self._dispatch(socket, "RESUMED", {})
            self.sockets.add(socket)
        elif frame["op"] == _IDENTIFY:
            await self._identify(socket, frame["d"], url.replace("http", "ws", 1))

    async def _identify(self, socket, identity, url):
        wants_content = identity["intents"] & discord.Intents.message_content.flag
        if identity["token"] != self._token:
            await socket.close(code=4004)
        elif wants_content and not self._allows_content:
            await socket.close(code=4014)
        else:
            self.sessions += 1
            ready = {
                "user": self._world.user(self._world.bot_id),
                "guilds": [{"id": self._world.guild_id, "unavailable": True}],
                "application": self._world.application(),
                "session_id": f"session-{self.sessions}",
                "resume_gateway_url": url,
            }
            await self._dispatch(socket, "READY", ready)
            await self._dispatch(socket, "GUILD_CREATE", self._world.guild_event())
            self.sockets.add(socket)

    async def _dispatch(self, socket, event, data):
        self._sequence += 1
        await socket.send_json({"op": _DISPATCH, "t": event, "s": self._sequence, "d": data})
