"""The bot's listening half in the test's own process: a real adapter, intake and catch-up."""

import asyncio
from contextlib import asynccontextmanager

from bot.app.running import ROUTES
from bot.chat.router import Router
from bot.features.flagging.catch_up import CatchUp
from bot.features.flagging.listener import Listener
from bot.jobs.worker import ScoringBacklog
from bot.settings import Settings
from core.chat.recent_posts import RecentPosts
from tests.support.chat_process import outcomes_in
from tests.support.intake import intake_of
from tests.support.samples import eventually


class Ear:
    """The catch-up moves only when the test calls `catch_up`."""

    def __init__(self, site, database, connection=None, **settings):
        self.site, self.database = site, database
        self.connection = connection or site.connection()
        self.platform = self.connection.platform
        self.jobs = []
        platforms, settings = {site.name: self.platform}, Settings(**settings)
        intake = intake_of(database, platforms)
        self.listener = Listener(
            database,
            platforms,
            lambda batch: intake.admit(batch),
            self,
            ScoringBacklog(8),
            RecentPosts(),
        )
        self._router = Router(ROUTES, self.listener.hear, database, platforms, self, settings)
        self._catch_up = CatchUp(database, self.listener, self.platform, settings)

    def schedule(self, rows):
        self.jobs += filter(None, rows)

    @asynccontextmanager
    async def listening(self, *, hears=True):
        work = (self.listener.run(), self.connection.serve(self._router))
        tasks = [asyncio.create_task(each) for each in work]
        try:
            await eventually(lambda: self.connection.connected and (self.since or not hears), 60)
            yield self
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.connection.close()
            await eventually(lambda: not self.connection.connected)

    @property
    def since(self):
        return self.platform.listening.get(self.site.community)

    async def catch_up(self):
        await self._catch_up.tend(self.site.community)

    async def hear(self, text="Live, at lunch", **where):
        """Post, and wait until the listener has noted it."""
        before = self.listener.heard.get(self.site.community)
        post_id = await self.site.post(text, **where)
        await eventually(lambda: self.listener.heard.get(self.site.community) != before, 60)
        return post_id

    async def outcomes(self):
        return await self.database.read(outcomes_in, self.site.community)

    async def stored(self):
        return set(await self.outcomes())
