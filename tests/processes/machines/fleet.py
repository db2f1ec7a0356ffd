"""Real `polquad run` and `polquad worker` processes on one database."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

from core.chat.message import Member, MessageRef
from core.chat.policy import Mode
from core.clock import now
from storage import cases, communities
from tests.support.intake import intake_of
from tests.support.rows import set_channels
from tests.support.samples import REWRITE, STRIDENT, eventually, message

PATIENCE_SECONDS = 180
_OURS = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")


class Process:
    def __init__(self, child):
        self.child, self.log = child, ""

    def signal(self, number):
        self.child.send_signal(number)

    async def exit_status(self):
        return await asyncio.wait_for(self.child.wait(), PATIENCE_SECONDS)

    async def stop(self):
        self.signal(signal.SIGTERM)
        assert await self.exit_status() == 0

    async def logs(self, words):
        def has_logged():
            assert words in self.log or not self.child.stdout.at_eof(), self.log
            return words in self.log

        await until(has_logged)

    async def read_log(self):
        async for line in self.child.stdout:
            self.log += line.decode()
            print(self.child.pid, line.decode(), end="", flush=True)


class Fleet:
    def __init__(self, sites, database, home, url):
        self.sites, self.database, self._home = sites, database, home
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(_OURS)}
        self.environment |= {
            "POLQUAD_HOME": str(home),
            "POLQUAD_DATABASE_URL": url or "",
            "POLQUAD_MONITOR_PORT": "0",
            "POLQUAD_SILENCE_SECONDS": "8",
            "POLQUAD_TIMEOUT_SECONDS": "600",
        }
        for site in sites:
            self.environment |= site.environment

    @asynccontextmanager
    async def started(self, command, provider, *, expected="", **settings):
        self._home.mkdir(exist_ok=True)
        chosen = {f"POLQUAD_{name.upper()}": str(value) for name, value in settings.items()}
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot.cli", command),
            cwd=self._home,
            env=self.environment | provider.env | chosen,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        process = Process(child)
        reading = asyncio.create_task(process.read_log())
        try:
            yield process
        finally:
            if child.returncode is None:
                child.kill()
            await child.wait()
            await reading
        for unwanted in ("Traceback", "Unexpected", "ERROR", "traitors", "password", "xoxb-"):
            assert unwanted not in process.log.replace(expected, "")

    async def watch(self):
        def set_up(session, site):
            set_channels(session, site.community, site.review, [site.general])
            communities.find(session, site.community).choose(mode=Mode.REVIEW, cards_per_hour=1000)

        for site in self.sites:
            await self.database.write(set_up, site)

    async def leave_waiting(self, site, tags):
        """Posts that a bot has accepted and not yet scored."""
        posts = []
        for tag in tags:
            ref = MessageRef(site.community, site.general, await site.post(tagged(tag)))
            # As in the live events, or two authors would make an incident.
            author = Member(site.alice, "Alice")
            posts.append(replace(message(tagged(tag)), ref=ref, author=author, sent_at=now()))
        await intake_of(self.database).admit(posts)

    async def cases(self, site):
        return await self.database.read(cases.page, site.community, after_id=0, limit=1000)

    async def finished(self, site, tags):
        def has_rewrite(tag):
            return any(REWRITE in card.text for card in site.cards_for(tagged(tag)))

        await until(lambda: all(map(has_rewrite, tags)))

    async def assert_once_each(self, site, tags):
        assert sorted(case.text for case in await self.cases(site)) == sorted(map(tagged, tags))
        assert [len(site.cards_for(tagged(tag))) for tag in tags] == [1] * len(tags)


def tagged(tag):
    return f"{STRIDENT} So say the {tag} of us"


def tags(word, count):
    return [f"{word}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:count]]


async def until(find):
    return await eventually(find, PATIENCE_SECONDS)
