"""A community on each loopback server, driven in one way, for a bot in any process.

Each site has the members `admin` and `alice`, and the channels `general`, `other` and `review`.
"""

from contextlib import asynccontextmanager

from adapters.discord.connection import DiscordConnection
from adapters.slack.connection import SlackConnection
from core.chat.message import Community
from tests.support.discord_server import DiscordServer
from tests.support.discord_server.records import wait_for
from tests.support.slack_server import SlackServer


class Site:
    @asynccontextmanager
    async def opened(self):
        async with self.server as server:
            self.admin = server.add_member("admin", admin=True)
            self.alice = server.add_member("alice")
            self.general, self.other = server.add_channel("general"), server.add_channel("other")
            self.review = server.add_channel("review", private=True)
            yield self
            assert not server.violations

    def cards_for(self, words):
        return [card for card in self.sent_to(self.review) if words in card.text]

    def directs(self, member):
        return self.sent_to(self.server.direct_channel(member))


class DiscordSite(Site):
    name = "discord"

    def __init__(self):
        self.server = DiscordServer()
        self.community = Community(self.name, self.server.guild_id)

    @property
    def environment(self):
        return self.server.environment

    @property
    def is_connected(self):
        return bool(self.server.gateway.sockets)

    def connection(self, **options):
        server = self.server
        return DiscordConnection(
            server.token, api_url=server.api_url, gateway_url=server.gateway_url, **options
        )

    async def post(self, text, *, channel=None, author=None):
        """Return the post's id."""
        return (await self.server.post(author or self.alice, channel or self.general, text)).id

    async def edit(self, post_id, text):
        await self.server.edit(self.server.world.messages[post_id], text)

    async def delete(self, post_id):
        await self.server.delete(self.server.world.messages[post_id])

    async def click(self, label, containing=""):
        """As the admin, on the newest card that has this button."""
        card = await wait_for(lambda: self._with_button(label, containing), label)
        return await self.server.click(self.admin, card, label)

    async def fill_in(self, label, containing="", **answers):
        opened = await self.click(label, containing)
        await opened.form()
        await self.server.submit(opened, answers)

    def _with_button(self, label, containing):
        cards = reversed(self.cards_for(containing))
        return next((card for card in cards if label in str(card.payload["components"])), None)

    async def post_in_thread(self, text, first_post_id):
        threads = self.server.world.threads(archived=False)
        thread = next((t["id"] for t in threads if t["name"] == first_post_id), None)
        thread = thread or self.server.add_thread(first_post_id, self.general)
        return await self.post(text, channel=thread)

    async def ask_for_status(self):
        """Return how long the acknowledgement took."""
        exchange = await self.server.slash(self.admin, self.general, "polquad status")
        return await wait_for(lambda: exchange.seconds_to_acknowledge, "an acknowledgement")

    async def choose_channels(self, review, watched):
        form = await self.server.slash(self.admin, self.general, "polquad setup")
        await (await self.server.submit(form, {"review": [review], "watched": watched})).reply()

    def sent_to(self, channel):
        return self.server.bot_messages(channel)

    async def drop(self):
        await self.server.gateway.drop()

    def shut_out(self, channel):
        self.server.world.forbidden.add(channel)

    def let_in(self, channel):
        self.server.world.forbidden.remove(channel)

    def delete_channel(self, channel):
        del self.server.world.channels[channel]

    def fail_history_once(self):
        self.server.fail_next("GET", "/messages", status=503)


class SlackSite(Site):
    name = "slack"

    def __init__(self):
        self.server = SlackServer()
        self.community = Community(self.name, self.server.team_id)
        # Each post's first delivery, by id.
        self.deliveries = {}

    @property
    def environment(self):
        return self.server.env | {"POLQUAD_SLACK_ADMIN_TOKEN": self.server.admin_token}

    @property
    def is_connected(self):
        return self.server.is_connected

    def connection(self):
        server = self.server
        return SlackConnection(server.bot_token, server.app_token, api_url=server.api_url)

    async def post(self, text, *, channel=None, author=None, **fields):
        author, channel = author or self.alice, channel or self.general
        delivery = await self.server.post(author, channel, text, **fields)
        self.deliveries[delivery.ts] = delivery
        return delivery.ts

    async def edit(self, post_id, text):
        await self.server.edit(self.general, post_id, text)

    async def delete(self, post_id):
        await self.server.delete(self.general, post_id)

    async def click(self, label, containing=""):
        def offering():
            return [card for card in self.cards_for(containing) if label in card.buttons]

        await self.server.click(self.admin, (await self.server.wait_for(offering))[-1], label)

    async def fill_in(self, label, containing="", **answers):
        await self.click(label, containing)
        await self.server.submit(await self.server.wait_for_form(self.admin), **answers)

    async def post_in_thread(self, text, first_post_id):
        return await self.post(text, thread_ts=first_post_id)

    async def ask_for_status(self):
        delivery = await self.server.command(self.admin, self.general, "/polquad status")
        return delivery.seconds_to_acknowledge

    async def choose_channels(self, review, watched):
        server, earlier = self.server, len(self.server.replies(self.admin))
        await server.command(self.admin, self.general, "/polquad setup")
        await server.submit(await server.wait_for_form(self.admin), review=review, watched=watched)
        await server.wait_for(lambda: server.replies(self.admin)[earlier:])

    def sent_to(self, channel):
        return self.server.messages(channel)

    async def drop(self):
        await self.server.drop_connections()

    def shut_out(self, channel):
        self.server.workspace.channels[channel].has_bot = False

    def let_in(self, channel):
        self.server.workspace.channels[channel].has_bot = True

    def delete_channel(self, channel):
        del self.server.workspace.channels[channel]

    def fail_history_once(self):
        self.server.fail_next("conversations.history", "outage")


SITES = {"discord": DiscordSite, "slack": SlackSite}
