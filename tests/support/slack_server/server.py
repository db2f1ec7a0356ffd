"""What a test does with the workspace."""

import asyncio
import time
from contextlib import contextmanager
from dataclasses import replace
from xml.sax.saxutils import escape

from aiohttp import web

from tests.support.slack_server import state
from tests.support.slack_server.answers import state_values
from tests.support.slack_server.endpoints import Endpoints
from tests.support.slack_server.socket_mode import Delivery, SocketMode

WAIT_SECONDS = 20


class SlackServer:
    team_id = state.TEAM_ID
    bot_token = state.BOT_TOKEN
    admin_token = state.ADMIN_TOKEN
    app_token = state.APP_TOKEN

    def __init__(self):
        self.workspace = state.Workspace()
        self._socket_mode = SocketMode(self.workspace)
        self._endpoints = Endpoints(self.workspace, self._socket_mode)
        self._runner = web.AppRunner(self._endpoints.app, access_log=None, shutdown_timeout=1)
        # The Web API methods called, in order.
        self.calls = self._endpoints.calls
        self.violations = self.workspace.violations
        self.pings = self.workspace.pings

    async def __aenter__(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.workspace.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"{self.workspace.url}/api/"
        self.env = {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "POLQUAD_SLACK_API_URL": self.api_url,
        }
        return self

    async def __aexit__(self, error_type, error, traceback):
        await self.drop_connections()
        await self._runner.cleanup()
        if error is None:
            assert not self.violations, self.violations
            assert not self.pings, self.pings

    # The workspace. Each call returns the new id; `fields` go into Slack's own object.

    def add_member(self, name, *, admin=False, **fields):
        member_id = self.workspace.new_id("U")
        user = {"id": member_id, "team_id": self.team_id, "name": name, "is_admin": admin}
        self.workspace.users[member_id] = user | {"profile": {"display_name": name}} | fields
        return member_id

    def add_group(self, name, members=()):
        group_id = self.workspace.new_id("S")
        self.workspace.groups.append({"id": group_id, "name": name, "users": list(members)})
        return group_id

    def add_channel(self, name, *, private=False, has_bot=True, members=None, **fields):
        """Everyone is in it unless `members` says otherwise."""
        channel_id = self.workspace.new_id("C")
        info = {"id": channel_id, "name": name, "is_private": private, "is_archived": False}
        member_ids = None if members is None else set(members)
        self.workspace.channels[channel_id] = state.Channel(info | fields, member_ids, has_bot)
        return channel_id

    # Events. Each call returns a Delivery at once; its `ts` is the message's id.

    async def post(self, member_id, channel_id, text, *, raw=False, **fields):
        """`raw` text is in Slack's wire form. `fields`: thread_ts, bot_id, attachments..."""
        message = {
            "type": "message",
            "ts": self.workspace.new_ts(),
            "user": member_id,
            "text": text if raw else escape(text),
        } | fields
        history = self.workspace.channels[channel_id].history
        if first := history.get(fields.get("thread_ts")):
            # A post becomes a thread with its first reply, and then names itself.
            first["thread_ts"] = first["ts"]
            message["parent_user_id"] = first["user"]
        history[message["ts"]] = message
        return await self._socket_mode.publish_message(channel_id, message)

    async def edit(self, channel_id, ts, text):
        edited = {"ts": self.workspace.new_ts()}
        return await self.change(channel_id, ts, text=escape(text), edited=edited)

    async def change(self, channel_id, ts, **fields):
        """Change a message as Slack itself does, for an unfurl, say."""
        history = self.workspace.channels[channel_id].history
        previous, history[ts] = history[ts], history[ts] | fields
        event = {"subtype": "message_changed", "message": history[ts], "previous_message": previous}
        return await self._publish_hidden(channel_id, event)

    async def delete(self, channel_id, ts):
        history = self.workspace.channels[channel_id].history
        if any(m.get("thread_ts") == ts != m["ts"] for m in history.values()):
            tombstone = {"subtype": "tombstone", "text": "This message was deleted."}
            return await self.change(channel_id, ts, user="USLACKBOT", **tombstone)
        event = {"subtype": "message_deleted", "deleted_ts": ts}
        return await self._publish_hidden(channel_id, event | {"previous_message": history.pop(ts)})

    async def event(self, event_type, **fields):
        return await self._socket_mode.publish({"type": event_type} | fields)

    async def redeliver(self, delivery):
        """Events are never delivered again unless the test asks."""
        again = replace(delivery, attempt=delivery.attempt + 1, acknowledged=False)
        return await self._socket_mode.deliver(again)

    # Interactions. Each call returns once the bot has acknowledged it.

    async def command(self, member_id, channel_id, line):
        command, _, text = line.partition(" ")
        payload = {
            "command": command,
            "text": escape(text),
            "team_id": self.team_id,
            "user_id": member_id,
            "channel_id": channel_id,
            "response_url": self._response_url(member_id, channel_id),
        }
        return await self._interact("slash_commands", member_id, payload)

    async def shortcut(self, member_id, channel_id, ts, callback_id):
        payload = {
            "type": "message_action",
            "callback_id": callback_id,
            "channel": {"id": channel_id},
            "message": self.workspace.channels[channel_id].history[ts],
            "response_url": self._response_url(member_id, channel_id),
        }
        return await self._interact("interactive", member_id, payload)

    async def click(self, member_id, sent, label):
        assert sent.only_for in (None, member_id), "that reply is someone else's"
        payload = {
            "type": "block_actions",
            "channel": {"id": sent.channel_id},
            "container": {"message_ts": sent.ts, "is_ephemeral": sent.only_for is not None},
            "actions": [{"type": "button", "block_id": "b", "action_id": sent.buttons[label]}],
            "response_url": self._response_url(member_id, sent.channel_id, source=sent),
        }
        if sent.only_for is None:
            payload["message"] = self.workspace.channels[sent.channel_id].history[sent.ts]
        return await self._interact("interactive", member_id, payload)

    async def submit(self, modal, /, **answers):
        """An answer is an id, a text or a list of ids. Other fields keep their initial values."""
        view = modal.view | {"state": {"values": state_values(modal, answers)}}
        payload = {"type": "view_submission", "view": view, "response_urls": []}
        delivery = await self._interact("interactive", modal.member_id, payload)
        modal.errors = delivery.answer.get("errors", {})
        assert modal.errors.keys() <= modal.fields.keys()
        modal.is_open = bool(modal.errors)
        return delivery

    # What the bot sent.

    def messages(self, channel_id):
        return [s for s in self.workspace.sent if s.channel_id == channel_id and not s.only_for]

    def replies(self, member_id):
        return [sent for sent in self.workspace.sent if sent.only_for == member_id]

    def uploads(self, channel_id):
        """File contents by name."""
        files = self.workspace.files.values()
        return {file.filename: file.content for file in files if file.channel_id == channel_id}

    def direct_channel(self, member_id):
        return f"D{member_id}"

    async def wait_for_message(self, channel_id, containing="", *, timeout=WAIT_SECONDS):
        """The newest message that holds this text now, whether sent or updated."""
        return await self.wait_for(lambda: _newest(self.messages(channel_id), containing), timeout)

    async def wait_for_reply(self, member_id, containing="", *, timeout=WAIT_SECONDS):
        return await self.wait_for(lambda: _newest(self.replies(member_id), containing), timeout)

    async def wait_for_form(self, member_id, *, timeout=WAIT_SECONDS):
        def newest_open():
            modals = reversed(self.workspace.modals)
            return next((m for m in modals if m.member_id == member_id and m.is_open), None)

        return await self.wait_for(newest_open, timeout)

    async def wait_until_acknowledged(self, *deliveries, timeout=WAIT_SECONDS):
        await self.wait_for(lambda: all(d.acknowledged for d in deliveries), timeout)

    async def wait_until_connected(self, *, timeout=WAIT_SECONDS):
        await self.wait_for(lambda: self.is_connected, timeout)

    async def wait_for(self, find, timeout=WAIT_SECONDS):
        """The first true result of `find()`."""
        deadline = time.monotonic() + timeout
        while not (found := find()):
            if time.monotonic() > deadline:
                sent = [sent.text for sent in self.workspace.sent]
                raise AssertionError(f"Timed out. Sent: {sent}. Violations: {self.violations}")
            await asyncio.sleep(0.005)
        return found

    @property
    def is_connected(self):
        return bool(self._socket_mode.sockets)

    # Trouble.

    def fail_next(self, method, *faults):
        """One fault a call: an error code, "outage" (a 503) or "lost_answer" (done, unanswered)."""
        self._endpoints.faults[method].extend(faults)

    @contextmanager
    def holding(self, method):
        """Calls to the method hang until the block ends."""
        gate = self._endpoints.gates[method] = asyncio.Event()
        try:
            yield
        finally:
            gate.set()

    def on_send(self, call):
        """`call(channel_id)` runs when a send has arrived, and before it is answered."""
        self.workspace.on_send = call

    def skip_time(self, seconds):
        """Age the triggers and response URLs."""
        self.workspace.skipped_seconds += seconds

    async def drop_connections(self):
        for socket in list(self._socket_mode.sockets):
            await socket.close()

    async def _publish_hidden(self, channel_id, event):
        fields = {"ts": self.workspace.new_ts(), "hidden": True}
        return await self._socket_mode.publish_message(channel_id, event | fields)

    def _response_url(self, member_id, channel_id, source=None):
        url_id = self.workspace.new_id("secret")
        url = state.ResponseUrl(channel_id, member_id, self.workspace.now(), source)
        self.workspace.response_urls[url_id] = url
        return f"{self.workspace.url}/respond/{url_id}"

    async def _interact(self, kind, member_id, payload):
        assert self.is_connected, "no bot is connected"
        trigger_id = self.workspace.new_id("trigger")
        self.workspace.triggers[trigger_id] = state.Trigger(member_id, self.workspace.now())
        payload |= {"trigger_id": trigger_id}
        if kind == "interactive":
            user = {"id": member_id, "team_id": self.workspace.users[member_id]["team_id"]}
            payload |= {"team": {"id": self.team_id}, "user": user}
        delivery = await self._socket_mode.deliver(Delivery(kind, payload))
        await self.wait_until_acknowledged(delivery)
        return delivery


def _newest(messages, containing):
    return next((sent for sent in reversed(messages) if containing in sent.text), None)
