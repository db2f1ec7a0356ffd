"""A scenario runs once on each platform, unless it parametrizes `chat` itself."""

import pytest

from bot.settings import Settings
from storage import communities
from tests.support.chats import DiscordChat, SlackChat
from tests.support.running_bot import RunningBot


@pytest.fixture
def bot(home, llm):
    return RunningBot(Settings(home=home, model=llm.model, api_base=llm.url, passes=1))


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
    await bot.database.write(communities.set_up, chat.community, review, [general])
