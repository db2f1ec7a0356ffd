import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord import sessions
from adapters.slack import history
from bot.features.flagging import catch_up, listener
from tests.support.chat_sites import SITES


@pytest.fixture
def quick(monkeypatch):
    """No pauses in this process, and discord.py's endpoints are put back afterwards."""
    monkeypatch.setattr(Route, "BASE", Route.BASE)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", DiscordWebSocket.DEFAULT_GATEWAY)
    monkeypatch.setattr(sessions, "IDENTIFY_SECONDS", 0)
    monkeypatch.setattr(history, "CALL_SECONDS", 0)
    monkeypatch.setattr(listener, "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(catch_up, "RETRY_SECONDS", 0)
    monkeypatch.setattr(catch_up, "RETRY_REFUSED_SECONDS", 0)
    monkeypatch.setattr(catch_up, "SAVE_SECONDS", 0)


@pytest.fixture(params=SITES)
async def site(request, quick):
    async with SITES[request.param]().opened() as opened:
        yield opened
