"""A scenario runs once on each platform, unless it parametrizes `chat` itself."""

import socket
import threading
from contextlib import asynccontextmanager

import aiohttp
import pytest

from bot.console.server import serving_console
from bot.settings import Settings
from tests.support.chats import DiscordChat, SlackChat
from tests.support.console import Browser, link_for
from tests.support.rows import set_channels
from tests.support.running_bot import RunningBot


@pytest.fixture(autouse=True)
def no_real_platforms(monkeypatch):
    """simcord catches reply edits through a context variable, which a stray task could lack."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert not str(host).endswith(("discord.com", "discord.gg", "slack.com")), host
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def bot(request, home, llm):
    """Its scores are the provider's script, unless the test is marked `shipped`."""
    is_shipped = request.node.get_closest_marker("shipped") is not None
    scripted = {} if is_shipped else {"calculator": "model", "passes": 1}
    settings = Settings(home=home, model=llm.model, api_base=llm.url, **scripted)
    return RunningBot(settings, own_screen=is_shipped)


@pytest.fixture(params=["discord", "slack"])
async def chat(request, bot):
    async with {"discord": DiscordChat, "slack": SlackChat}[request.param]().opened(bot) as opened:
        try:
            await bot.start(opened)
            await opened.connect()
            yield opened
        finally:
            await bot.stop()


@pytest.fixture
async def watching(chat, bot):
    """#general is watched, and cards go to #review."""
    review, general = chat.id_of(chat.review), chat.id_of(chat.general)
    await bot.database.write(set_channels, chat.community, review, [general])


@pytest.fixture
def hold(llm):
    """`hold(matches)` keeps matching answers back until the event that it returns is set."""
    release, answer = threading.Event(), llm.respond

    def start(matches):
        def respond(request):
            response = answer(request)
            if matches(request):
                release.wait(30)
            return response

        llm.respond = respond
        return release

    yield start
    release.set()


@pytest.fixture
async def visit(chat, bot):
    await bot.restart(console=True, console_port=0)
    async with serving_console(bot.runtime, [chat.platform]) as address:

        @asynccontextmanager
        async def browsing(member=None):
            jar = aiohttp.CookieJar(unsafe=True)
            async with aiohttp.ClientSession(address, cookie_jar=jar) as session:
                browser = Browser(session)
                if member:
                    assert await browser.sign_in(await link_for(chat, member)) == 200
                yield browser

        yield browsing
