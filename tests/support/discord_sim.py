"""The real adapter and discord.py over simcord, an in-process Discord.

    sim = DiscordSim()
    bot = build_bot(platforms=[sim.platform])        # the platform can be used once running
    async with sim.running(bot):
        await sim.admin.slash(sim.general, "polquad setup")
        await sim.alice.send(sim.general, "hello")
        assert "hello" in shown(sim.review.last_message)
        await sim.restart(another_bot)

`sim.env` is simcord's `Env`, and `sim.guild` its one server. simcord waits for all the work that
an event starts, so start the bot's endless background tasks outside of event handlers. Its
clock is not the real one: message times and reply expiries follow `sim.env.now()`.

Calls through `sim.platform` have only the default invite's permissions, until `grant` adds more.
Calls through `sim.client` set the scene, and may do anything.
"""

import re
from contextlib import asynccontextmanager
from contextvars import ContextVar

import discord
import simcord

from adapters.discord import permissions
from adapters.discord.client import DiscordClient
from adapters.discord.platform import DiscordPlatform
from adapters.discord.sessions import Sessions
from adapters.discord.translate import NAME, to_community

_IS_THE_BOTS_CALL = ContextVar("is_the_bots_call", default=False)


class DiscordSim:
    """A server with #general, a private #review, an admin and a plain member, alice."""

    def __init__(self):
        self.client = None
        self.platform = _SimulatedPlatform(self)

    @asynccontextmanager
    async def running(self, inbound, **simcord_options):
        self.client = DiscordClient(inbound, Sessions())
        # Not simcord.run, which cannot span a fixture's set-up and tear-down.
        self.env = simcord.Env(self.client, **simcord_options)
        await self.env.start()
        try:
            self._populate()
            await self.env.settle()
            yield self
        finally:
            await self.env.shutdown()
        if self.env.check_errors:
            self.env.raise_errors()

    async def restart(self, inbound):
        """Swap in a new client that remembers nothing. The server and `platform` carry on."""
        self.client = DiscordClient(inbound, Sessions())
        await self.env.restart_bot(self.client)

    def add_member(self, name, *roles):
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    async def grant(self, role, granted):
        backend = self.env.backend
        held = backend.get_role(self.guild.id, role.id).permissions
        backend.edit_role(self.guild.id, role.id, {"permissions": held | granted.value})
        await self.env.settle()

    def _hold_to_the_invite(self):
        backend, require = self.env.backend, self.env.backend.require_permissions
        [self.bot_role] = (r for r in backend.get_guild(self.guild.id).roles.values() if r.managed)
        invited = {"permissions": permissions.REQUIRED.value}
        backend.edit_role(self.guild.id, self.bot_role.id, invited)

        def require_unless_staging(guild_id, user_id, *rest):
            if user_id != backend.bot_user.id or _IS_THE_BOTS_CALL.get():
                require(guild_id, user_id, *rest)

        backend.require_permissions = require_unless_staging

    def _populate(self):
        self.guild = self.env.create_guild()
        self._hold_to_the_invite()
        self.community = to_community(self.guild.id)
        self.admins = self.guild.create_role(
            "Admins", permissions=discord.Permissions(manage_guild=True)
        )
        self.admin = self.add_member("admin", self.admins)
        self.alice = self.add_member("alice")
        self.general = self.guild.create_text_channel("general")
        allowed = discord.PermissionOverwrite.from_pair(permissions.REQUIRED, discord.Permissions())
        self.review = self.guild.create_text_channel(
            "review",
            overwrites={
                self.guild.default_role: discord.PermissionOverwrite(view_channel=False),
                self.admins: allowed,
                self.client.user: allowed,
            },
        )


class _SimulatedPlatform:
    """The real platform over the current client. It can exist before any client, as the bot needs.

    Each call enters simcord's context, without which a reply edited from a background task would
    be sent to the real Discord.
    """

    name = NAME
    powers = DiscordPlatform.powers

    def __init__(self, sim):
        self._sim = sim
        # simcord has no gaps to catch up on.
        self.listening = {}

    def __getattr__(self, name):
        method = getattr(DiscordPlatform, name)

        async def call(*args, **kwargs):
            platform, mark = (
                DiscordPlatform(self._sim.client, Sessions()),
                _IS_THE_BOTS_CALL.set(True),
            )
            try:
                with self._sim.env.time_context():
                    return await method(platform, *args, **kwargs)
            finally:
                _IS_THE_BOTS_CALL.reset(mark)

        return call


def shown(message):
    """The words that a member sees in a simcord message or response."""
    return shown_embeds([embed.to_dict() for embed in message.embeds])


def shown_embeds(embeds):
    """The words in embed payloads, without markdown escapes or the bold of marked phrases."""
    lines = []
    for embed in embeds:
        markdown = [embed.get("title"), embed.get("description")]
        markdown += [field[part] for field in embed.get("fields", ()) for part in ("name", "value")]
        unmarked = [re.sub(r"(?m)^> .*", _without_bold, text) for text in markdown if text]
        lines += [re.sub(r"\\(.)", r"\1", text) for text in unmarked]
        lines.append(embed.get("footer", {}).get("text", ""))
    return "\n".join(lines).replace("\u200b", "").strip()


def _without_bold(quoted_line):
    return re.sub(r"(\\.)|\*\*", r"\1", quoted_line[0])
