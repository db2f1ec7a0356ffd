"""The real `polquad run`, as a child of the test, serving loopback sites."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, closing

from core.chat.policy import Mode
from storage import cases, communities
from storage.db.database import Database
from storage.tables import Receipt
from tests.support.rows import set_channels
from tests.support.samples import eventually

PATIENCE_SECONDS = 240


class BotProcess:
    """Its log is read from a pipe, which a full disk does not affect."""

    def __init__(self, sites, home, settings):
        self.sites, self.home = sites, home
        ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self._environment |= {"POLQUAD_HOME": str(home), "POLQUAD_MONITOR_PORT": "0"} | settings
        for site in sites:
            self._environment |= site.environment
        self.log = []

    async def watch(self, mode=Mode.REVIEW, cards_per_hour=10**6):
        """Watch each site's #general, by default with a card for every case."""

        def set_up(session, site):
            set_channels(session, site.community, site.review, [site.general])
            communities.find(session, site.community).choose(
                mode=mode, cards_per_hour=cards_per_hour, incident_posts=10**6
            )

        for site in self.sites:
            await self.write(set_up, site)

    @asynccontextmanager
    async def running(self):
        # The home has no `.env` with real tokens in it.
        self.process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot.cli", "run"),
            cwd=self.home,
            env=self._environment,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        reading = asyncio.create_task(self._read_log())
        try:
            yield self
        finally:
            self.kill()
            await self.process.wait()
            await reading
            await eventually(lambda: not any(site.is_connected for site in self.sites), 60)

    def kill(self):
        if self.process.returncode is None:
            self.process.kill()

    async def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert await asyncio.wait_for(self.process.wait(), PATIENCE_SECONDS) == 0

    async def until(self, find, timeout=PATIENCE_SECONDS):
        """As `eventually`, but fails at once if the process ends."""

        def find_while_running():
            assert self.process.returncode is None, "The bot stopped by itself."
            return find()

        return await eventually(find_while_running, timeout)

    async def connected(self):
        await self.until(lambda: all(site.is_connected for site in self.sites))

    def logged(self, words):
        return [line for line in self.log if words in line]

    async def write(self, work, *arguments):
        # Opened each time, so that after a kill SQLite really has to recover.
        with closing(Database.open(self.home)) as database:
            return await database.write(work, *arguments)

    async def read(self, work, *arguments, **options):
        with closing(Database.open(self.home)) as database:
            return await database.read(work, *arguments, **options)

    async def outcomes(self, site):
        return await self.read(outcomes_in, site.community)

    async def cases(self, site):
        return await self.read(cases.page, site.community, after_id=0, limit=10**6)

    async def _read_log(self):
        async for line in self.process.stdout:
            self.log.append(line.decode().rstrip())
            print(self.log[-1], file=sys.stderr)


def outcomes_in(session, community):
    """By message id."""
    return {row.message_id: row.outcome for row in session.exec(Receipt.of(community))}
