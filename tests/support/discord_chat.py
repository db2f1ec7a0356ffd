"""Members acting on Discord: the real discord.py, over simcord."""

from contextlib import asynccontextmanager

import discord

from adapters.discord import permissions
from bot.chat.routes import CommandRoute, MessageRoute
from tests.support.chat_base import Chat, View
from tests.support.discord_sim import DiscordSim, shown
from tests.support.running_bot import spec_of
from tests.support.slack_server.reading import nodes

_TEXT_INPUT, _BUTTON = discord.ComponentType.text_input.value, discord.ComponentType.button.value


class DiscordChat(Chat):
    name = "discord"
    _pings_seen = 0

    @asynccontextmanager
    async def opened(self, inbound):
        self.sim = DiscordSim()
        async with self.sim.running(inbound, settle_timeout=20):
            self.platform, self.community = self.sim.platform, self.sim.community
            self.admin, self.alice = self.sim.admin, self.sim.alice
            self.general, self.review = self.sim.general, self.sim.review
            self._members = [self.admin, self.alice]
            self.other = await self.add_channel("other")
            yield self

    async def connect(self):
        """simcord is connected from the start."""

    def id_of(self, handle):
        return str(handle.id)

    async def add_group(self, name):
        role = self.sim.guild.create_role(name)
        await self.sim.env.settle()
        return role

    async def add_member(self, name, *, groups=(), sees_review=False):
        roles = [*groups, await self._reviewers()] if sees_review else groups
        self._members.append(self.sim.add_member(name, *roles))
        await self.sim.env.settle()
        return self._members[-1]

    async def add_channel(self, name, *, private=False):
        closed = {
            self.sim.guild.default_role: discord.PermissionOverwrite(view_channel=False),
            self.sim.admins: _allowed(),
            self.sim.client.user: _allowed(),
        }
        channel = self.sim.guild.create_text_channel(name, overwrites=closed if private else None)
        await self.sim.env.settle()
        return channel

    async def post(self, member, channel, text, *, reply_to=None):
        return await member.send(channel, text, reply_to=reply_to)

    async def post_file(self, member, host, name, content):
        """`host` is a `FileHost`, whose URL simcord must have as its `CDN_BASE`."""
        post = await member.send(self.general, attachments=[(name, content)])
        host.serve(post.attachments[0].url, content)
        return post

    async def post_link(self, member, text, *, title, description):
        post = await member.send(self.general, text)
        stored = self.sim.env.backend.get_message(self.general.id, post.id)
        stored.embeds.append({"type": "article", "title": title, "description": description})
        return post

    async def post_as_bot(self, channel, text):
        await self.sim.guild.create_webhook(channel).send(text)

    async def redeliver(self, post):
        await self.sim.client.on_message(post)

    async def edit(self, member, post, text):
        await member.edit(post, text)

    async def delete(self, member, post):
        await member.delete(post)

    async def add_thread(self, name):
        """In #general. Members post in it as in a channel."""
        with self.sim.env.time_context():
            general = self.sim.client.get_channel(self.general.id)
            made = await general.create_thread(name=name, type=discord.ChannelType.public_thread)
        await self.sim.env.settle()
        return next(thread for thread in self.general.threads if thread.id == made.id)

    async def delete_channel(self, channel):
        """A thread too."""
        self.sim.env.backend.delete_channel(channel.id)
        await self.sim.env.settle()

    async def command(self, member, line, *, channel=None):
        name, _, argument = line.partition(" ")
        options = {spec_of(CommandRoute, name).argument: argument} if argument else {}
        result = await member.slash(channel or self.general, f"polquad {name}", **options)
        return self._replies(result)

    async def neutralize(self, member, text):
        return self._replies(await member.slash(self.general, "neutralize", text=text))

    async def message_action(self, member, post, name, *, channel=None):
        label = spec_of(MessageRoute, name).label
        return self._replies(await member.context_menu(channel or self.general, label, post))

    async def press(self, member, message, label):
        is_direct = message.guild is None
        replies = self._replies(
            await (member.user if is_direct else member).click(message, label=label)
        )
        replies.actor = member.user if is_direct else member
        return replies

    async def form_from(self, member, replies):
        assert replies.result.modal, f"No form was opened: {replies()}"
        return replies

    def form_values(self, form):
        """What each field holds when the form opens, as a list."""
        return {name: _initial(control) for name, control in _controls(form).items()}

    def form_text(self, form):
        words = ("title", "label", "description")
        return "\n".join(n[key] for n in nodes(form.result.modal) for key in words if n.get(key))

    async def submit(self, member, form, /, **answers):
        values = {}
        for name, control in _controls(form).items():
            given = answers.pop(name) if name in answers else self._kept(control)
            given = given if isinstance(given, list) else [given]
            values[name] = "".join(given) if control["type"] == _TEXT_INPUT else given
        assert not answers, f"The form has {list(values)}, not {list(answers)}"
        actor = getattr(form, "actor", member)
        return self._replies(await actor.submit_modal(form.result, values))

    def posts(self, channel):
        def messages():
            ours = [m for m in channel.history() if m.author.id == self.sim.client.user.id]
            return [m for m in ours if m.embeds and not m.flags.ephemeral]

        return View(self, messages)

    def directs(self, member):
        return self.posts(member.user.dm_channel)

    def whispers(self, member):
        def messages():
            threads = [self.sim.env.backend.get_channel(t.id) for t in self.general.threads]
            own = [t.id for t in threads if member.id in t.thread_members and t.type == 12]
            return [
                m for t in self.general.threads if t.id in own for m in self.posts(t).messages()
            ]

        return View(self, messages)

    def pings(self):
        """The roles pinged since the last call."""
        found = [str(role) for card in self.cards.messages() for role in card.raw_role_mentions]
        new, self._pings_seen = found[self._pings_seen :], len(found)
        return new

    def is_there(self, post):
        return post.id in [message.id for message in self.general.history()]

    def is_banned(self, member):
        return member.id in self.sim.env.backend.get_guild(self.sim.guild.id).bans

    async def empower(self):
        """Let the admin and the bot delete, time out, ban and set slow mode."""
        for role in (self.sim.admins, self.sim.bot_role):
            await self.sim.grant(role, permissions.FOR_ACTIONS)

    def uploads(self, channel):
        return self._files(m for m in channel.history() if not m.flags.ephemeral)

    def files_given(self, member, replies):
        return self._files(replies.messages())

    def text_of(self, message):
        return shown(message)

    def buttons_of(self, message):
        found = nodes([row.to_dict() for row in message.components])
        return {n["label"]: n["custom_id"] for n in found if n.get("type") == _BUTTON}

    def _replies(self, result):
        def messages():
            replies = [reply for reply in (result.response, *result.followups) if reply]
            assert all(reply.ephemeral for reply in replies)
            return [reply.message for reply in replies]

        view = View(self, messages)
        view.result = result
        return view

    def _files(self, messages):
        cdn = self.sim.env.backend.cdn
        return {file.filename: cdn.get(file.url) for m in messages for file in m.attachments}

    def _kept(self, control):
        """simcord takes handles, not ids, for what a picker holds."""
        guild = self.sim.guild
        handles = (*guild.channels.values(), *guild.roles.values(), *self._members)
        by_id = {self.id_of(handle): handle for handle in handles}
        values = _initial(control)
        return [by_id[value] for value in values] if "default_values" in control else values

    async def _reviewers(self):
        if (role := self.sim.guild.roles.get("Reviewers")) is None:
            role = await self.add_group("Reviewers")
            channel = self.sim.client.get_channel(self.review.id)
            with self.sim.env.time_context():
                await channel.set_permissions(channel.guild.get_role(role.id), overwrite=_allowed())
        return role


def _allowed():
    return discord.PermissionOverwrite.from_pair(permissions.REQUIRED, discord.Permissions())


def _controls(form):
    return {n["custom_id"]: n for n in nodes(form.result.modal["components"]) if "custom_id" in n}


def _initial(control):
    if control["type"] == _TEXT_INPUT:
        return [control["value"]] if control.get("value") else []
    chosen = [option["value"] for option in control.get("options", ()) if option.get("default")]
    return chosen or [str(value["id"]) for value in control.get("default_values", ())]
