import pytest

from tests.support.chat_process import BotProcess
from tests.support.chat_sites import SITES


@pytest.fixture
async def sites():
    async with SITES["discord"]().opened() as discord, SITES["slack"]().opened() as slack:
        yield discord, slack


@pytest.fixture
def bot(sites, home, llm):
    process = BotProcess(sites, home, llm.env)
    yield process
    for unwanted in ("Traceback", "Unexpected", "traitors", "loopback-token", "xoxb-"):
        assert not process.logged(unwanted)
