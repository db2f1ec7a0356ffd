"""The REST routes that the bot uses."""

import json
import time
from dataclasses import dataclass

from aiohttp import web

from tests.support.discord_server.limits import message_faults, modal_faults
from tests.support.discord_server.records import EPHEMERAL, LOADING
from tests.support.discord_server.world import PRIVATE_THREAD, now

_ANSWER_WITHIN_SECONDS = 3
_TOKEN_LIFETIME_SECONDS = 15 * 60
_REPLY, _THINKING, _SILENT, _UPDATE, _MODAL = 4, 5, 6, 7, 9
_TAKE_TWO_FACTORS = {"ban_members", "manage_channels", "manage_messages", "manage_threads"}


class ApiError(Exception):
    def __init__(self, status, code, message):
        self.status, self.body = status, {"code": code, "message": message}


@dataclass
class Call:
    method: str
    path: str
    ids: dict
    query: dict
    body: dict | list
    files: dict


class Rest:
    def __init__(self, world, gateway, token):
        self._world, self._gateway, self._token = world, gateway, token
        self._by_nonce = {}
        self.files_url = ""
        self.on_send = lambda channel_id: None
        self.calls, self.violations, self.faults = [], [], []

    def forget_nonces(self):
        self._by_nonce.clear()

    def routes(self, base):
        world = self._world
        original = "/webhooks/{app}/{token}/messages/@original"
        table = [
            ("GET", "/users/@me", lambda call: world.user(world.bot_id)),
            ("GET", "/oauth2/applications/@me", lambda call: world.application()),
            ("PUT", "/applications/{app}/commands", self._register_commands),
            ("GET", "/guilds/{guild}", self._guild),
            ("GET", "/guilds/{guild}/members/{member}", self._member),
            ("GET", "/guilds/{guild}/threads/active", self._active_threads),
            ("GET", "/channels/{channel}", self._channel),
            ("GET", "/channels/{channel}/threads/archived/public", self._archived_threads),
            ("GET", "/channels/{channel}/users/@me/threads/archived/private", lambda call: {}),
            ("POST", "/users/@me/channels", self._open_direct),
            ("GET", "/channels/{channel}/messages", self._history),
            ("POST", "/channels/{channel}/messages", self._send),
            ("GET", "/channels/{channel}/messages/{id}", self._fetch),
            ("PATCH", "/channels/{channel}/messages/{id}", self._edit),
            ("DELETE", "/channels/{channel}/messages/{id}", self._delete),
            ("PATCH", "/channels/{channel}", self._edit_channel),
            ("DELETE", "/channels/{channel}", self._delete_thread),
            ("POST", "/channels/{channel}/threads", self._open_private_thread),
            ("PUT", "/channels/{channel}/thread-members/{member}", self._add_to_thread),
            ("PATCH", "/guilds/{guild}/members/{member}", self._time_out),
            ("PUT", "/guilds/{guild}/bans/{member}", self._ban),
            ("DELETE", "/guilds/{guild}/bans/{member}", self._lift_ban),
            ("POST", "/interactions/{id}/{token}/callback", self._callback),
            ("POST", "/webhooks/{app}/{token}", self._follow_up),
            ("PATCH", original, self._edit_original),
            ("DELETE", original, self._delete_original),
            ("*", "/{other:.*}", self._unknown_route),
        ]
        return [web.route(verb, base + path, self._serve(act, base)) for verb, path, act in table]

    def _serve(self, act, base):
        async def handle(request):
            call = await _read(request, base)
            self.calls.append(call)
            try:
                self._admit(call, request.headers.get("Authorization"))
                status, body = 200, act(call)
            except ApiError as error:
                status, body = error.status, error.body
            if body is None:
                return web.Response(status=204)
            # discord.py reads JSON only under exactly this content type, with no charset.
            content = json.dumps(body).encode()
            return web.Response(status=status, body=content, content_type="application/json")

        return handle

    def _admit(self, call, authorization):
        if "token" not in call.ids and authorization != f"Bot {self._token}":
            raise ApiError(401, 0, "401: Unauthorized")
        for fault in self.faults:
            method, path, status, code = fault
            if call.method == method and path in call.path:
                self.faults.remove(fault)
                raise ApiError(status, code, "Failure asked for by the test")

    def _violation(self, what, status=400, code=50035):
        self.violations.append(what)
        return ApiError(status, code, what)

    def _require(self, *names, channel=None):
        if channel and "guild_id" not in channel:
            return
        granted = self._world.granted_to_bot(channel and channel["id"])
        if not all(getattr(granted, name) for name in names):
            raise ApiError(403, 50013, "Missing Permissions")
        is_secured = self._world.user(self._world.bot_id).get("mfa_enabled")
        if self._world.requires_two_factor and _TAKE_TWO_FACTORS & set(names) and not is_secured:
            raise ApiError(403, 60003, "Two factor is required for this operation")

    def _require_rank(self, member_id):
        world = self._world
        if member_id in world.members and world.rank_of(member_id) >= world.rank_of(world.bot_id):
            raise ApiError(403, 50013, "Missing Permissions")

    def _unknown_route(self, call):
        raise self._violation(f"no route for {call.method} {call.path}", 404, 0)

    def _register_commands(self, call):
        ids = {"application_id": self._world.bot_id, "description": ""}
        self._world.commands = [ids | {"id": self._world.new_id()} | item for item in call.body]
        return self._world.commands

    def _guild(self, call):
        if call.ids["guild"] != self._world.guild_id or not self._world.has_bot:
            raise ApiError(404, 10004, "Unknown Guild")
        return self._world.guild()

    def _member(self, call):
        return _look_up(self._world.members, call.ids["member"], 10007)

    def _active_threads(self, call):
        return {"threads": self._world.threads(archived=False)}

    def _archived_threads(self, call):
        self._require("read_message_history", channel=self._channel(call))
        parent_id, threads = self._channel(call)["id"], self._world.threads(archived=True)
        public = (thread for thread in threads if thread["type"] != PRIVATE_THREAD)
        return {"threads": [thread for thread in public if thread["parent_id"] == parent_id]}

    def _channel(self, call):
        is_visible = self._world.granted_to_bot(call.ids["channel"]).view_channel
        if call.ids["channel"] in self._world.forbidden or not is_visible:
            raise ApiError(403, 50001, "Missing Access")
        return _look_up(self._world.channels, call.ids["channel"], 10003)

    def _open_direct(self, call):
        member_id = str(call.body["recipient_id"])
        if member_id not in self._world.banned:
            _look_up(self._world.members, member_id, 10013)
        return self._world.direct_channel(member_id)

    def _message(self, call):
        channel_id = self._channel(call)["id"]
        message = _look_up(self._world.messages, call.ids["id"], 10008)
        if not message.is_in(channel_id):
            raise ApiError(404, 10008, "Unknown")
        return message

    def _fetch(self, call):
        self._require("read_message_history", channel=self._channel(call))
        return self._message(call).payload

    def _history(self, call):
        after, before = int(call.query.get("after", 0)), int(call.query.get("before", 2**64))
        history = self._world.history(self._channel(call)["id"])
        if not self._world.granted_to_bot(call.ids["channel"]).read_message_history:
            return []
        found = [message.payload for message in history if after < int(message.id) < before]
        limit = int(call.query.get("limit", 50))
        return (found[:limit] if after else found[-limit:])[::-1]

    def _send(self, call):
        channel = self._channel(call)
        needed = ["send_messages_in_threads" if "thread_metadata" in channel else "send_messages"]
        needed += ["embed_links"] * bool(call.body.get("embeds"))
        needed += ["attach_files"] * bool(call.files)
        self._require(*needed, channel=channel)
        if any(user["id"] not in self._world.members for user in channel.get("recipients", ())):
            raise ApiError(403, 50278, "No mutual guilds")
        nonce = call.body.get("nonce")
        if call.body.get("enforce_nonce") and nonce in self._by_nonce:
            return self._by_nonce[nonce].payload
        message = self._by_nonce[nonce] = self._create(channel["id"], call.body, call.files)
        self.on_send(channel["id"])
        if "guild_id" in channel:
            self._gateway.emit_soon("MESSAGE_CREATE", self._world.message_event(message))
        return message.payload

    def _edit(self, call):
        message = self._message(call)
        if message.payload["author"]["id"] != self._world.bot_id:
            raise self._violation("edited a member's message", 403, 50005)
        self._change(message, call.body, call.files)
        if "guild_id" in self._channel(call):
            self._gateway.emit_soon("MESSAGE_UPDATE", self._world.message_event(message))
        return message.payload

    def _delete(self, call):
        if self._message(call).payload["author"]["id"] != self._world.bot_id:
            self._require("manage_messages", channel=self._channel(call))
        self._message(call).deleted = True
        self.on_send("deletion")

    def _edit_channel(self, call):
        channel = self._channel(call)
        metadata = channel.get("thread_metadata")
        if channel.get("owner_id") != self._world.bot_id or call.body.keys() != {"archived"}:
            self._require("manage_threads" if metadata else "manage_channels", channel=channel)
        if "rate_limit_per_user" in call.body:
            channel.update(call.body)
            self.on_send("slow mode")
        else:
            metadata.update(call.body)
        return channel

    def _open_private_thread(self, call):
        world, channel = self._world, self._channel(call)
        self._require("create_private_threads", channel=channel)
        given = {name: call.body[name] for name in ("name", "type", "invitable")}
        thread_id = world.add_thread(parent_id=channel["id"], owner_id=world.bot_id, **given)
        world.thread_members[thread_id] = {world.bot_id}
        return world.channels[thread_id]

    def _add_to_thread(self, call):
        thread = self._channel(call)
        self._require("send_messages_in_threads", channel=thread)
        if not thread["thread_metadata"]["invitable"]:
            self._require("manage_messages", channel=thread)
        self._world.thread_members[thread["id"]].add(self._member(call)["user"]["id"])

    def _delete_thread(self, call):
        self._require("manage_threads", channel=self._channel(call))
        return self._world.channels.pop(call.ids["channel"])

    def _time_out(self, call):
        self._require("moderate_members")
        self._require_rank(call.ids["member"])
        self._member(call).update(call.body)
        self.on_send("timeout")
        return self._member(call)

    def _ban(self, call):
        self._require("ban_members")
        self._require_rank(call.ids["member"])
        if member := self._world.members.pop(call.ids["member"], None):
            self._world.banned[call.ids["member"]] = member
        self.on_send("ban")

    def _lift_ban(self, call):
        self._require("ban_members")
        _look_up(self._world.banned, call.ids["member"], 10026)
        del self._world.banned[call.ids["member"]]

    def _callback(self, call):
        exchange = _look_up(self._world.exchanges, call.ids["token"], 10062)
        if exchange.callback_type:
            raise self._violation("answered an interaction twice", 400, 40060)
        exchange.seconds_to_acknowledge = time.monotonic() - exchange.started
        if exchange.seconds_to_acknowledge > _ANSWER_WITHIN_SECONDS:
            raise self._violation("answered an interaction after 3 s", 404, 10062)
        kind, data = call.body["type"], call.body.get("data") or {}
        if kind == _REPLY:
            exchange.original = self._create(exchange.channel_id, data, call.files)
        elif kind == _THINKING:
            flags = data.get("flags", 0) & EPHEMERAL | LOADING
            world = self._world
            exchange.original = world.add_message(world.bot_id, exchange.channel_id, flags=flags)
        elif kind == _MODAL:
            self._reject(modal_faults(data))
            exchange.modal = data
        else:
            exchange.original = exchange.source
            if kind == _UPDATE:
                self._change(exchange.source, data, call.files)
        exchange.callback_type, exchange.answered = kind, kind in (_REPLY, _UPDATE)
        return {"interaction": {"id": exchange.id}}

    def _exchange(self, call):
        exchange = _look_up(self._world.exchanges, call.ids["token"], 10015)
        if not exchange.callback_type:
            raise self._violation("used a token before acknowledging", 404, 10015)
        if time.monotonic() - exchange.started > _TOKEN_LIFETIME_SECONDS:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        return exchange

    def _original(self, call):
        original = self._exchange(call).original
        if original is None or original.deleted:
            raise ApiError(404, 10008, "Unknown Message")
        return original

    def _follow_up(self, call):
        exchange = self._exchange(call)
        exchange.followups.append(self._create(exchange.channel_id, call.body, call.files))
        return exchange.followups[-1].payload

    def _edit_original(self, call):
        message = self._original(call)
        self._change(message, call.body, call.files)
        self._exchange(call).answered = True
        return message.payload

    def _delete_original(self, call):
        self._original(call).deleted = True

    def _create(self, channel_id, body, files):
        self._reject(message_faults(body))
        flags = body.get("flags") or 0
        message = self._world.add_message(self._world.bot_id, channel_id, flags=flags)
        self._write(message, body, files)
        return message

    def _change(self, message, body, files):
        self._reject(message_faults(message.payload | body))
        self._write(message, body, files)
        message.payload["flags"] &= ~LOADING
        message.payload["edited_timestamp"] = now()

    def _write(self, message, body, files):
        if body.get("allowed_mentions") != {"parse": []}:
            self.violations.append(f"mentions were allowed: {body.get('allowed_mentions')}")
        message.writes.append(body)
        if "attachments" in body:
            message.files = files
            message.payload["attachments"] = [self._host(*file) for file in files.items()]
        for name, empty in (("content", ""), ("embeds", []), ("components", [])):
            if name in body:
                message.payload[name] = body[name] or empty

    def _host(self, name, content):
        file_id = self._world.new_id()
        self._world.files[file_id], url = content, f"{self.files_url}/{file_id}"
        return {"id": file_id, "filename": name, "size": len(content), "url": url, "proxy_url": url}

    def _reject(self, faults):
        if found := "; ".join(faults):
            raise self._violation(found)


def _look_up(table, key, code):
    if key not in table:
        raise ApiError(404, code, "Unknown")
    return table[key]


async def _read(request, base):
    body, files = {}, {}
    if request.content_type == "multipart/form-data":
        async for part in await request.multipart():
            if part.filename:
                files[part.filename] = bytes(await part.read())
            else:
                body = json.loads(await part.text())
    elif request.can_read_body:
        body = await request.json()
    path = request.path.removeprefix(base)
    return Call(request.method, path, dict(request.match_info), dict(request.query), body, files)
