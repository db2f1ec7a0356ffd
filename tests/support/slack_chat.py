"""Members acting on Slack: the real slack-bolt, over the loopback Slack."""

import asyncio
from contextlib import asynccontextmanager

from adapters.slack.connection import SlackConnection
from core.chat.message import Community
from tests.support.chat_base import Chat, View
from tests.support.slack_server import SlackServer


class SlackChat(Chat):
    name = "slack"

    @asynccontextmanager
    async def opened(self, inbound):
        async with SlackServer() as self.slack:
            slack = self.slack
            self.admin = slack.add_member("admin", admin=True)
            self.alice = slack.add_member("alice")
            self.general = slack.add_channel("general")
            self.other = slack.add_channel("other", has_bot=False)
            self.review = slack.add_channel("review", private=True)
            connection = SlackConnection(
                slack.bot_token,
                slack.app_token,
                api_url=slack.api_url,
                admin_token=slack.admin_token,
            )
            self.platform = connection.platform
            self.community = Community("slack", slack.team_id)
            self._serve = lambda: asyncio.create_task(connection.serve(inbound))
            self._serving = None
            try:
                yield self
            finally:
                await connection.close()
                if self._serving:
                    await self._serving

    async def connect(self):
        self._serving = self._serve()
        await self.slack.wait_until_connected()

    def id_of(self, handle):
        return handle

    async def add_group(self, name):
        return self.slack.add_group(name)

    async def add_member(self, name, *, groups=(), sees_review=False):
        """The adapter caches user groups, so add their members before anyone acts."""
        member = self.slack.add_member(name)
        for group in self.slack.workspace.groups:
            if group["id"] in groups:
                group["users"].append(member)
        return member

    async def add_channel(self, name, *, private=False):
        return self.slack.add_channel(name, private=private)

    async def post(self, member, channel, text, *, reply_to=None):
        fields = {"thread_ts": reply_to.ts} if reply_to else {}
        return await self._acknowledged(self.slack.post(member, channel, text, **fields))

    async def post_file(self, member, host, name, content):
        url = host.serve(f"{host.url}/files-pri/{name}", content)
        files = [{"name": name, "size": len(content), "url_private_download": url}]
        posting = self.slack.post(member, self.general, "", subtype="file_share", files=files)
        return await self._acknowledged(posting)

    async def post_link(self, member, text, *, title, description):
        unfurled = [{"title": title, "text": description}]
        posting = self.slack.post(member, self.general, text, attachments=unfurled)
        return await self._acknowledged(posting)

    async def post_as_bot(self, channel, text):
        bot = self.slack.add_member("otherbot", is_bot=True)
        await self._acknowledged(self.slack.post(bot, channel, text, bot_id="B0OTHER"))

    async def redeliver(self, post):
        await self._acknowledged(self.slack.redeliver(post))

    async def edit(self, member, post, text):
        await self._acknowledged(self.slack.edit(self._channel_of(post), post.ts, text))

    async def delete(self, member, post):
        await self._acknowledged(self.slack.delete(self._channel_of(post), post.ts))

    async def delete_channel(self, channel):
        del self.slack.workspace.channels[channel]
        await self._acknowledged(self.slack.event("channel_deleted", channel=channel))

    async def command(self, member, line, *, channel=None):
        command = self.slack.command(member, channel or self.general, f"/polquad {line}")
        return await self._ask(member, command)

    async def neutralize(self, member, text):
        line = f"/neutralize {text}"
        return await self._ask(member, self.slack.command(member, self.general, line))

    async def message_action(self, member, post, name, *, channel=None):
        shortcut = self.slack.shortcut(member, channel or self.general, post.ts, name)
        return await self._ask(member, shortcut)

    async def press(self, member, message, label):
        return await self._ask(member, self.slack.click(member, message, label))

    async def form_from(self, member, replies):
        def opened():
            modals = self.slack.workspace.modals[replies.earlier_forms :]
            return next((modal for modal in modals if modal.member_id == member), None)

        return await self.slack.wait_for(opened)

    def form_values(self, form):
        return {name: _initial(block["element"]) for name, block in form.fields.items()}

    def form_text(self, form):
        return form.text

    async def submit(self, member, form, /, **answers):
        replies = await self._ask(member, self.slack.submit(form, **answers))
        # A problem that is shown in the form is its answer.
        return (lambda: list(form.errors.values())) if form.errors else replies

    def posts(self, channel):
        return View(self, lambda: self.slack.messages(channel))

    def directs(self, member):
        return self.posts(self.slack.direct_channel(member))

    def whispers(self, member):
        return View(self, lambda: self.slack.replies(member))

    def pings(self):
        """The groups pinged since the last call. Any that a test leaves unasked for fail it."""
        found, self.slack.pings[:] = list(self.slack.pings), []
        return [
            group["id"]
            for ping in found
            for group in self.slack.workspace.groups
            if group["id"] in ping
        ]

    def is_there(self, post):
        return post.ts in self.slack.workspace.channels[self.general].history

    async def empower(self):
        """An admin has every power already."""

    def uploads(self, channel):
        return self.slack.uploads(channel)

    def files_given(self, member, replies):
        return self.uploads(self.slack.direct_channel(member))

    def text_of(self, message):
        return message.text

    def buttons_of(self, message):
        return message.buttons

    def _channel_of(self, post):
        channels = self.slack.workspace.channels.items()
        return next(channel_id for channel_id, channel in channels if post.ts in channel.history)

    async def _acknowledged(self, sending):
        delivery = await sending
        await self.slack.wait_until_acknowledged(delivery)
        return delivery

    async def _ask(self, member, interaction):
        """The member's private replies that are new or changed from now on."""
        earlier = {reply: len(reply.versions) for reply in self.slack.replies(member)}

        def messages():
            return [r for r in self.slack.replies(member) if len(r.versions) > earlier.get(r, 0)]

        view = View(self, messages)
        view.earlier_forms = len(self.slack.workspace.modals)
        await interaction
        return view


def _initial(element):
    held = next((value for key, value in element.items() if key.startswith("initial_")), [])
    values = held if isinstance(held, list) else [held]
    return [value["value"] if isinstance(value, dict) else value for value in values]
