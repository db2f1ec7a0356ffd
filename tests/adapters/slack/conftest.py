import asyncio
from dataclasses import dataclass

import pytest

from adapters.slack.connection import SlackConnection
from core.chat.message import Community
from tests.support.slack_server import SlackServer


@dataclass
class Heard:
    kind: str
    args: tuple


class RecordingInbound:
    """Records each call, then runs `behaviour[kind]` with its arguments if the test set one."""

    subcommands = ()
    message_actions = ()

    def __init__(self, slack):
        self._slack = slack
        self.heard = []
        self.behaviour = {}

    def __getattr__(self, name):
        kind = name.removeprefix("on_")

        async def record(*args, **keywords):
            args = (*args, *keywords.values())
            self.heard.append(Heard(kind, args))
            if kind in self.behaviour:
                await self.behaviour[kind](*args)

        return record

    def all(self, kind):
        return [heard.args for heard in self.heard if heard.kind == kind]

    async def next(self, kind):
        """Wait for a call of this kind, and take its arguments."""
        heard = await self._slack.wait_for(
            lambda: next((heard for heard in self.heard if heard.kind == kind), None)
        )
        self.heard.remove(heard)
        return heard.args


@pytest.fixture
async def slack():
    async with SlackServer() as server:
        yield server


@pytest.fixture
def ann(slack):
    return slack.add_member("ann")


@pytest.fixture
def general(slack):
    return slack.add_channel("general")


@pytest.fixture
def community(slack):
    return Community("slack", slack.team_id)


@pytest.fixture
def connection(slack):
    return SlackConnection(slack.bot_token, slack.app_token, api_url=slack.api_url)


@pytest.fixture
def platform(slack):
    """Made apart from the connection that serves, as a worker's is."""
    return SlackConnection(slack.bot_token, slack.app_token, api_url=slack.api_url).platform


@pytest.fixture
def inbound(slack):
    return RecordingInbound(slack)


@pytest.fixture
async def bot(slack, connection, inbound):
    serving = asyncio.create_task(connection.serve(inbound))
    await slack.wait_for(lambda: slack.is_connected or serving.done())
    yield inbound
    await connection.close()
    await serving
