"""One way to act as members on either platform, so that a scenario is written once.

Each chat has the members `admin` and `alice`, and the channels `general`, `other` and the private
`review`. Interactions return a function that lists the private replies' texts as they now stand.
"""

import asyncio
from contextlib import asynccontextmanager

from adapters.slack.connection import SlackConnection
from core.message import Community
from tests.support.discord_sim import DiscordSim, shown
from tests.support.samples import eventually
from tests.support.slack_server import SlackServer


class DiscordChat:
    """The real discord.py, over simcord."""

    @asynccontextmanager
    async def opened(self, inbound):
        self.sim = DiscordSim()
        async with self.sim.running(inbound, settle_timeout=20):
            self.platform, self.community = self.sim.platform, self.sim.community
            self.admin, self.alice = self.sim.admin, self.sim.alice
            self.general, self.review = self.sim.general, self.sim.review
            self.other = self.sim.guild.create_text_channel("other")
            await self.sim.env.settle()
            yield self

    async def connect(self):
        """simcord is connected from the start."""

    def id_of(self, handle):
        return str(handle.id)

    async def post(self, member, channel, text, *, reply_to=None):
        return await member.send(channel, text, reply_to=reply_to)

    async def post_as_bot(self, channel, text):
        await self.sim.guild.create_webhook(channel).send(text)

    async def redeliver(self, post):
        await self.sim.client.on_message(post)

    async def edit(self, member, post, text):
        await member.edit(post, text)

    async def delete(self, member, post):
        await member.delete(post)

    async def command(self, member, name):
        return self._replies(await member.slash(self.general, f"polquad {name}"))

    async def neutralize(self, member, text):
        return self._replies(await member.slash(self.general, "neutralize", text=text))

    async def message_action(self, member, post, name):
        return self._replies(await member.context_menu(self.general, name.title(), post))

    async def open_form(self, member, name):
        return await member.slash(self.general, f"polquad {name}")

    async def submit(self, member, form, **answers):
        picks = {name: v if isinstance(v, list) else [v] for name, v in answers.items()}
        return self._replies(await member.submit_modal(form, picks))

    async def click(self, member, label):
        return self._replies(await member.click(self.review.last_message, label=label))

    def cards(self):
        return [shown(card) for card in self.review.history() if not card.flags.ephemeral]

    def _replies(self, result):
        def texts():
            replies = [reply for reply in (result.response, *result.followups) if reply]
            assert all(reply.ephemeral for reply in replies)
            return [shown(reply) for reply in replies]

        return texts


class SlackChat:
    """The real slack-bolt, over the loopback Slack."""

    @asynccontextmanager
    async def opened(self, inbound):
        async with SlackServer() as self.slack:
            slack = self.slack
            self.admin, self.alice = (
                slack.add_member("admin", admin=True),
                slack.add_member("alice"),
            )
            self.general = slack.add_channel("general")
            self.other = slack.add_channel("other", has_bot=False)
            self.review = slack.add_channel("review", private=True)
            connection = SlackConnection(slack.bot_token, slack.app_token, api_url=slack.api_url)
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

    async def post(self, member, channel, text, *, reply_to=None):
        fields = {"thread_ts": reply_to.ts} if reply_to else {}
        return await self._acknowledged(self.slack.post(member, channel, text, **fields))

    async def post_as_bot(self, channel, text):
        await self._acknowledged(self.slack.post(self.alice, channel, text, bot_id="B0OTHER"))

    async def redeliver(self, post):
        await self._acknowledged(self.slack.redeliver(post))

    async def edit(self, member, post, text):
        await self._acknowledged(self.slack.edit(self.general, post.ts, text))

    async def delete(self, member, post):
        await self._acknowledged(self.slack.delete(self.general, post.ts))

    async def command(self, member, name):
        return await self._ask(member, self.slack.command(member, self.general, f"/polquad {name}"))

    async def neutralize(self, member, text):
        line = f"/neutralize {text}"
        return await self._ask(member, self.slack.command(member, self.general, line))

    async def message_action(self, member, post, name):
        return await self._ask(member, self.slack.shortcut(member, self.general, post.ts, name))

    async def open_form(self, member, name):
        await self.command(member, name)
        return await self.slack.wait_for_form(member)

    async def submit(self, member, form, **answers):
        return await self._ask(member, self.slack.submit(form, **answers))

    async def click(self, member, label):
        card = self.slack.messages(self.review)[-1]
        return await self._ask(member, self.slack.click(member, card, label))

    def cards(self):
        return [card.text for card in self.slack.messages(self.review)]

    async def _acknowledged(self, sending):
        delivery = await sending
        await self.slack.wait_until_acknowledged(delivery)
        return delivery

    async def _ask(self, member, interaction):
        earlier = len(self.slack.replies(member))
        await interaction
        return lambda: [reply.text for reply in self.slack.replies(member)[earlier:]]


async def showing(texts, words):
    """Wait until one of `texts()` holds these words, and return it."""
    try:
        return await eventually(lambda: next((text for text in texts() if words in text), None))
    except AssertionError:
        raise AssertionError(f"{words!r} is not in {texts()}") from None
