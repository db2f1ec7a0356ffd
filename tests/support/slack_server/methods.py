"""The Web API's methods, each named as in the SDK."""

import json

from tests.support.slack_server import block_kit
from tests.support.slack_server.state import (
    BOT_ID,
    BOT_USER_ID,
    TEAM_ID,
    ApiError,
    Channel,
    Modal,
    Upload,
)

TRIGGER_SECONDS = 3
# Slack may return fewer than asked for; a small page makes callers follow the cursor.
MEMBERS_PER_PAGE = 3
# The bot scope that each method takes. "{kind}" is channels, groups, im or mpim.
SCOPE_OF = {
    "apps.connections.open": None,
    "auth.test": None,
    "chat.delete": "chat:write",
    "chat.getPermalink": None,
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "{kind}:history",
    "conversations.info": "{kind}:read",
    "conversations.join": "channels:join",
    "conversations.members": "{kind}:read",
    "conversations.open": "im:write",
    "conversations.replies": "{kind}:history",
    "files.completeUploadExternal": "files:write",
    "files.delete": "files:write",
    "files.getUploadURLExternal": "files:write",
    "files.info": "files:read",
    "usergroups.list": "usergroups:read",
    "users.info": "users:read",
    "views.open": None,
}


class Methods:
    def __init__(self, workspace, socket_mode):
        self._workspace = workspace
        self._socket_mode = socket_mode

    async def call(self, method, args):
        if method not in SCOPE_OF:
            raise self._workspace.refuse("unknown_method", method)
        needed = (SCOPE_OF[method] or "").format(kind=self._kind_of(args.get("channel")))
        if needed and needed not in self._workspace.scopes and not args["is_admin"]:
            raise ApiError("missing_scope", needed=needed)
        return await getattr(self, method.replace(".", "_").lower())(args)

    async def auth_test(self, args):
        if args["is_admin"]:
            return {"team_id": TEAM_ID, "user_id": self._workspace.token_owner}
        return {"team_id": TEAM_ID, "team": "Loopback", "user_id": BOT_USER_ID, "bot_id": BOT_ID}

    async def apps_connections_open(self, args):
        return {"url": self._socket_mode.new_url()}

    async def chat_postmessage(self, args):
        channel = self._writable(args["channel"])
        sent = self._workspace.add_sent(args["channel"], args)
        self._workspace.on_send(sent.channel_id)
        await self._socket_mode.publish_message(sent.channel_id, channel.history[sent.ts])
        return {"channel": sent.channel_id, "ts": sent.ts}

    async def chat_postephemeral(self, args):
        if args["user"] not in self._workspace.members_of(self._writable(args["channel"])):
            raise ApiError("user_not_in_channel")
        sent = self._workspace.add_sent(args["channel"], args, only_for=args["user"])
        return {"message_ts": sent.ts}

    async def chat_update(self, args):
        if args["ts"] not in self._writable(args["channel"]).history:
            raise ApiError("message_not_found")
        sent = next((sent for sent in self._workspace.sent if sent.ts == args["ts"]), None)
        if sent is None:
            raise ApiError("cant_update_message")
        self._workspace.update_sent(sent, args)
        return {"channel": sent.channel_id, "ts": sent.ts}

    async def chat_delete(self, args):
        channel = self._visible(args["channel"])
        is_shut = args["is_admin"] and channel.info["is_private"]
        if is_shut and self._workspace.token_owner not in self._workspace.members_of(channel):
            raise ApiError("channel_not_found")
        history = channel.history
        if args["ts"] not in history:
            raise ApiError("message_not_found")
        if history[args["ts"]].get("bot_id") != BOT_ID and not args["is_admin"]:
            raise ApiError("cant_delete_message")
        del history[args["ts"]]
        self._workspace.sent[:] = [it for it in self._workspace.sent if it.ts != args["ts"]]
        self._workspace.on_send("deletion")
        return {"channel": args["channel"], "ts": args["ts"]}

    async def chat_getpermalink(self, args):
        if args["message_ts"] not in self._visible(args["channel"]).history:
            raise ApiError("message_not_found")
        path = f"archives/{args['channel']}/p{args['message_ts'].replace('.', '')}"
        return {"permalink": f"{self._workspace.url}/{path}"}

    async def conversations_info(self, args):
        channel = self._visible(args["channel"])
        return {"channel": channel.info | {"is_member": channel.has_bot}}

    async def conversations_join(self, args):
        channel = self._visible(args["channel"])
        if channel.info["is_archived"]:
            raise ApiError("is_archived")
        channel.has_bot = True
        return {"channel": channel.info}

    async def conversations_members(self, args):
        members = self._workspace.members_of(self._visible(args["channel"]))
        return _page("members", members, args, MEMBERS_PER_PAGE)

    async def conversations_history(self, args):
        history = self._joined(args["channel"]).history.values()
        latest = {m["thread_ts"]: {"latest_reply": m["ts"]} for m in history if "thread_ts" in m}
        messages = [
            m | latest.get(m["ts"], {})
            for m in reversed(history)
            if m.get("thread_ts", m["ts"]) == m["ts"]
            and m["ts"] <= (args.get("cursor") or m["ts"])
            and _is_within(m["ts"], args)
        ]
        if args.get("include_all_metadata") not in ("1", "true", True):
            messages = [{k: v for k, v in m.items() if k != "metadata"} for m in messages]
        # The cursor names a message, so that new posts do not shift the pages.
        limit = int(args.get("limit", 100))
        cursor = messages[limit]["ts"] if len(messages) > limit else ""
        return {"messages": messages[:limit], "response_metadata": {"next_cursor": cursor}}

    async def conversations_replies(self, args):
        history = self._joined(args["channel"]).history
        if args["ts"] not in history:
            raise ApiError("thread_not_found")
        parent = history[args["ts"]].get("thread_ts", args["ts"])
        thread = [
            message
            for ts, message in history.items()
            if ts == parent or (message.get("thread_ts") == parent and _is_within(ts, args))
        ]
        return _page("messages", thread, args, int(args.get("limit", 1000)))

    async def conversations_open(self, args):
        member_id = args["users"]
        if member_id not in self._workspace.users:
            raise ApiError("user_not_found")
        info = {"id": f"D{member_id}", "is_im": True, "is_private": True, "is_archived": False}
        self._workspace.channels.setdefault(info["id"], Channel(info, {member_id}, has_bot=True))
        return {"channel": info}

    async def users_info(self, args):
        if args["user"] not in self._workspace.users:
            raise ApiError("user_not_found")
        return {"user": self._workspace.users[args["user"]]}

    async def usergroups_list(self, args):
        hidden = () if args.get("include_users") in ("1", "true", True) else ("users",)
        groups = [{k: v for k, v in g.items() if k not in hidden} for g in self._workspace.groups]
        return {"usergroups": groups}

    async def views_open(self, args):
        trigger = self._workspace.triggers.get(args["trigger_id"])
        if trigger is None:
            raise self._workspace.refuse("invalid_trigger_id", "it was never issued")
        if trigger.is_used:
            raise self._workspace.refuse("exchanged_trigger_id", "it works once")
        if self._workspace.now() - trigger.issued_at > TRIGGER_SECONDS:
            raise self._workspace.refuse("expired_trigger_id", "the form came too late")
        self._workspace.inspect(args["view"], block_kit.check_view)
        trigger.is_used = True
        view = args["view"] | {"id": self._workspace.new_id("V"), "team_id": TEAM_ID}
        self._workspace.modals.append(Modal(trigger.member_id, view))
        return {"view": view}

    async def files_getuploadurlexternal(self, args):
        if not int(args["length"]):
            raise ApiError("invalid_arguments")
        file_id = self._workspace.new_id("F")
        self._workspace.files[file_id] = Upload(args["filename"])
        return {"file_id": file_id, "upload_url": f"{self._workspace.url}/upload/{file_id}"}

    async def files_completeuploadexternal(self, args):
        history, ts = self._writable(args["channel_id"]).history, self._workspace.new_ts()
        files = json.loads(args["files"])
        history[ts] = {"type": "message", "ts": ts, "user": BOT_USER_ID, "bot_id": BOT_ID}
        for file in files:
            upload = self._workspace.files[file["id"]]
            upload.channel_id, upload.ts = args["channel_id"], ts
        return {"files": files}

    async def files_info(self, args):
        upload, url = self._file(args), f"{self._workspace.url}/files/{args['file']}"
        # Slack shares a file some time after it has answered the upload.
        shares = {"private": {upload.channel_id: [{"ts": upload.ts}]}} if upload.is_shared else {}
        upload.is_shared = True
        return {"file": {"name": upload.filename, "url_private_download": url, "shares": shares}}

    async def files_delete(self, args):
        self._file(args)
        del self._workspace.files[args["file"]]
        return {}

    def _file(self, args):
        if args["file"] not in self._workspace.files:
            raise ApiError("file_not_found")
        return self._workspace.files[args["file"]]

    def _kind_of(self, channel_id):
        channel = self._workspace.channels.get(channel_id)
        info = channel.info if channel else {}
        kinds = {"is_im": "im", "is_mpim": "mpim", "is_private": "groups"}
        return next((kind for flag, kind in kinds.items() if info.get(flag)), "channels")

    def _visible(self, channel_id):
        channel = self._workspace.channels.get(channel_id)
        if channel is None or (channel.info["is_private"] and not channel.has_bot):
            raise ApiError("channel_not_found")
        return channel

    def _joined(self, channel_id):
        channel = self._visible(channel_id)
        if not channel.has_bot:
            raise ApiError("not_in_channel")
        return channel

    def _writable(self, channel_id):
        channel = self._joined(channel_id)
        if channel.info["is_archived"]:
            raise ApiError("is_archived")
        return channel


def _is_within(ts, args):
    oldest, latest = float(args.get("oldest", 0)), float(args.get("latest", "inf"))
    is_inclusive = args.get("inclusive") in ("1", "true", True)
    return oldest < float(ts) < latest or (is_inclusive and float(ts) in (oldest, latest))


def _page(name, items, args, size):
    start = int(args.get("cursor") or 0)
    cursor = str(start + size) if start + size < len(items) else ""
    return {name: items[start : start + size], "response_metadata": {"next_cursor": cursor}}
