"""Socket Mode: envelopes out, acknowledgements in."""

import time
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.support.slack_server.state import BOT_USER_ID, TEAM_ID

ACK_SECONDS = 3


@dataclass(eq=False)
class Delivery:
    kind: str
    payload: dict
    attempt: int = 0
    sent_at: float | None = None
    acknowledged: bool = False
    answer: dict | None = None
    seconds_to_acknowledge: float | None = None

    @property
    def ts(self):
        """The id of the message that the event is about."""
        event = self.payload["event"]
        return event.get("deleted_ts") or event.get("message", event)["ts"]


class SocketMode:
    def __init__(self, workspace):
        self._workspace = workspace
        self._tickets = set()
        self._unacknowledged = {}
        self.sockets = []

    def new_url(self):
        ticket = self._workspace.new_id("ticket")
        self._tickets.add(ticket)
        return f"{self._workspace.url.replace('http', 'ws', 1)}/socket/{ticket}"

    async def serve(self, request):
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.sockets.append(socket)
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._acknowledge(**frame.json())
        finally:
            self.sockets.remove(socket)
        return socket

    async def deliver(self, delivery):
        """With no bot connected, the delivery just stays unacknowledged."""
        if self.sockets:
            envelope_id = self._workspace.new_id("envelope")
            self._unacknowledged[envelope_id] = delivery
            delivery.sent_at = time.monotonic()
            envelope = {
                "type": delivery.kind,
                "envelope_id": envelope_id,
                "payload": delivery.payload,
                "accepts_response_payload": delivery.kind != "events_api",
                "retry_attempt": delivery.attempt,
                "retry_reason": "timeout" if delivery.attempt else "",
            }
            # The bot's process may just have been killed.
            with suppress(ConnectionError):
                await self.sockets[-1].send_json(envelope)
        return delivery

    async def publish(self, event):
        payload = {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "event_id": self._workspace.new_id("Ev"),
            "authorizations": [{"team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True}],
            "event": event,
        }
        return await self.deliver(Delivery("events_api", payload))

    async def publish_message(self, channel_id, fields):
        channel = self._workspace.channels[channel_id]
        kind = "group" if channel.info["is_private"] else "channel"
        event = {"type": "message", "channel": channel_id, "channel_type": kind} | fields
        if not channel.has_bot or channel.info.get("is_im"):
            return Delivery("events_api", {"event": event})
        return await self.publish(event)

    def _acknowledge(self, envelope_id, payload=None):
        delivery = self._unacknowledged.pop(envelope_id)
        delivery.acknowledged, delivery.answer = True, payload or {}
        delivery.seconds_to_acknowledge = time.monotonic() - delivery.sent_at
        # A late event is only delivered again; a late interaction shows the member an error.
        if delivery.kind != "events_api" and delivery.seconds_to_acknowledge > ACK_SECONDS:
            self._workspace.violations.append(f"{delivery.kind} was acknowledged late")
