"""The one guild's state, kept as the payloads that Discord sends."""

from functools import reduce
from math import inf
from operator import or_

import discord

from adapters.discord import permissions
from tests.support.discord_server.records import StoredMessage

MANAGE_GUILD = discord.Permissions(manage_guild=True).value
VIEW_CHANNEL = discord.Permissions(view_channel=True).value
PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 11, 12, 15
MESSAGE_CONTENT = discord.ApplicationFlags(gateway_message_content_limited=True).value


def now():
    return discord.utils.utcnow().isoformat()


class World:
    def __init__(self, *, message_content_intent=True):
        self.message_content_intent = message_content_intent
        self.has_bot = True
        # Channels in which the bot has lost its permissions.
        self.forbidden = set()
        self._last_id = 0
        self.guild_id = self.new_id()
        self.roles, self.members, self.channels, self.messages = {}, {}, {}, {}
        self.direct_channels, self.exchanges = {}, {}
        # The members that they were.
        self.banned = {}
        self.thread_members, self.files = {}, {}
        self.requires_two_factor = False
        self.commands = []
        self.add_role("@everyone", permissions.REQUIRED.value, role_id=self.guild_id)
        self.admin_role_id = self.add_role("Admins", MANAGE_GUILD)
        self.owner_id = self.add_member("owner")
        self.bot_id = self.add_member("POLQUAD", bot=True)

    def new_id(self):
        # Snowflakes hold the time, from which discord.py reads a message's and a token's age.
        self._last_id = max(self._last_id + 1, discord.utils.time_snowflake(discord.utils.utcnow()))
        return str(self._last_id)

    def add_role(self, name, granted=0, *, role_id=None):
        role_id = role_id or self.new_id()
        self.roles[role_id] = {"id": role_id, "name": name, "permissions": str(granted)}
        self.roles[role_id]["position"] = 0
        return role_id

    def add_member(self, name, roles=(), *, bot=False):
        user = {"id": self.new_id(), "username": name, "discriminator": "0", "avatar": None}
        member = {"user": user | {"bot": bot}, "roles": list(roles), "joined_at": now(), "flags": 0}
        self.members[user["id"]] = member
        return user["id"]

    def add_channel(self, name, **fields):
        channel = {"id": self.new_id(), "guild_id": self.guild_id, "name": name, "type": 0}
        self.channels[channel["id"]] = channel | {"position": 0} | fields
        return channel["id"]

    def private_overwrites(self):
        return [
            {"id": self.guild_id, "type": 0, "allow": "0", "deny": str(VIEW_CHANNEL)},
            {"id": self.admin_role_id, "type": 0, "allow": str(VIEW_CHANNEL), "deny": "0"},
            {"id": self.bot_id, "type": 1, "allow": str(VIEW_CHANNEL), "deny": "0"},
        ]

    def add_thread(self, name, parent_id, *, archived=False, invitable=True, **fields):
        metadata = {"archived": archived, "auto_archive_duration": 60, "archive_timestamp": now()}
        fields = {"type": PUBLIC_THREAD, "owner_id": self.owner_id} | fields
        return self.add_channel(
            name,
            parent_id=parent_id,
            message_count=0,
            member_count=0,
            thread_metadata=metadata | {"invitable": invitable},
            **fields,
        )

    def direct_channel(self, member_id):
        if member_id not in self.direct_channels:
            channel = {"id": self.new_id(), "type": 1, "recipients": [self.user(member_id)]}
            self.direct_channels[member_id] = self.channels[channel["id"]] = channel
        return self.direct_channels[member_id]

    def add_message(self, author_id, channel_id, **fields):
        payload = {
            "id": self.new_id(),
            "channel_id": channel_id,
            "author": self.user(author_id),
            "type": 0,
            "flags": 0,
            "content": "",
            "embeds": [],
            "components": [],
            "attachments": [],
            "timestamp": now(),
            "edited_timestamp": None,
        }
        message = self.messages[payload["id"]] = StoredMessage(payload | fields)
        self.channels[channel_id]["last_message_id"] = message.id
        return message

    def threads(self, *, archived):
        threads = [channel for channel in self.channels.values() if "thread_metadata" in channel]
        return [t for t in reversed(threads) if t["thread_metadata"]["archived"] == archived]

    def history(self, channel_id):
        return [message for message in self.messages.values() if message.is_in(channel_id)]

    def user(self, member_id):
        return (self.members.get(member_id) or self.banned[member_id])["user"]

    def permissions_of(self, member_id):
        granted = 0
        for role_id in (self.guild_id, *self.members[member_id]["roles"]):
            granted |= int(self.roles[role_id]["permissions"])
        return str(granted)

    def granted_to_bot(self, channel_id=None):
        """In the server, or in a channel: everyone's overwrite, its roles', and then its own."""
        granted = int(self.permissions_of(self.bot_id))
        channel = self.channels.get(channel_id, {})
        if "thread_metadata" in channel:
            channel = self.channels[channel["parent_id"]]
        for ids in ([self.guild_id], self.members[self.bot_id]["roles"], [self.bot_id]):
            overwrites = [it for it in channel.get("permission_overwrites", ()) if it["id"] in ids]
            granted &= ~reduce(or_, (int(it["deny"]) for it in overwrites), 0)
            granted |= reduce(or_, (int(it["allow"]) for it in overwrites), 0)
        return discord.Permissions(granted)

    def rank_of(self, member_id):
        roles = self.members.get(member_id, {}).get("roles", ())
        highest = max((self.roles[role_id]["position"] for role_id in roles), default=0)
        return inf if member_id == self.owner_id else highest

    def guild(self):
        return {
            "id": self.guild_id,
            "name": "Loopback",
            "owner_id": self.owner_id,
            "roles": list(self.roles.values()),
            "mfa_level": int(self.requires_two_factor),
        }

    def guild_event(self):
        # Threads are left out, as archived ones are on Discord, so the bot must look them up.
        channels = [channel for channel in self.channels.values() if channel["type"] == 0]
        extras = {
            "unavailable": False,
            "channels": channels,
            "members": [self.members[self.bot_id]],
        }
        return self.guild() | extras

    def message_event(self, message):
        member = self.members[message.payload["author"]["id"]]
        return message.payload | {"guild_id": self.guild_id, "member": member}

    def application(self):
        return {
            "id": self.bot_id,
            "name": "POLQUAD",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self.user(self.owner_id),
            "verify_key": "",
            "flags": MESSAGE_CONTENT if self.message_content_intent else 0,
        }
