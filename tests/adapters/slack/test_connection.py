import asyncio
import os
import sys

import pytest

from adapters.slack import connection as connection_module
from adapters.slack.app import build_app
from adapters.slack.clients import SlackClient
from adapters.slack.connection import SlackConnection
from adapters.slack.interactions import Interactions
from core.chat.card import Card
from core.errors import InputError
from tests.support.samples import ROOT

ECHO_BOT = """
import asyncio, os
from adapters.slack.connection import SlackConnection
from core.chat.card import Card

class Echo:
    async def on_presence(self, community, *, present): ...
    async def on_command(self, interaction, name, argument):
        await interaction.responder.reply(Card(argument))

tokens = os.environ["SLACK_BOT_TOKEN"], os.environ["SLACK_APP_TOKEN"]
asyncio.run(SlackConnection(*tokens, api_url=os.environ["POLQUAD_SLACK_API_URL"]).serve(Echo()))
"""


@pytest.mark.parametrize(
    ("tokens", "setting"),
    [
        ({"bot_token": "xoxb-wrong"}, "SLACK_BOT_TOKEN"),
        ({"bot_token": "xapp-wrong"}, "SLACK_BOT_TOKEN"),
        ({"bot_token": "xoxb-wrong\nline"}, "SLACK_BOT_TOKEN"),
        ({"app_token": "xapp-wrong"}, "SLACK_APP_TOKEN"),
        ({"app_token": ""}, "SLACK_APP_TOKEN"),
    ],
)
async def test_a_bad_token_says_how_to_fix_it(slack, inbound, tokens, setting):
    tokens = {"bot_token": slack.bot_token, "app_token": slack.app_token} | tokens
    with pytest.raises(InputError, match=f"Set {setting} to") as raised:
        await SlackConnection(**tokens, api_url=slack.api_url).serve(inbound)
    assert "-wrong" not in str(raised.value)


async def test_stray_oauth_variables_do_not_turn_on_oauth(slack, inbound, monkeypatch):
    monkeypatch.setenv("SLACK_CLIENT_ID", "1.2")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "stray")
    client = SlackClient(None, slack.api_url)
    interactions = Interactions(inbound, client, directory=None)
    app = build_app(inbound, interactions, None, "T", client)

    assert (app.oauth_flow, app.installation_store) == (None, None)
    assert os.environ["SLACK_CLIENT_ID"] == "1.2"


async def test_an_outage_at_start_is_waited_out_and_cancelling_disconnects(
    slack, connection, inbound
):
    slack.fail_next("auth.test", "outage")
    serving = asyncio.create_task(connection.serve(inbound))
    await slack.wait_until_connected()
    serving.cancel()

    with pytest.raises(asyncio.CancelledError):
        await serving
    await slack.wait_for(lambda: not slack.is_connected)


async def test_a_dropped_socket_is_replaced(slack, bot, ann, general):
    await slack.drop_connections()
    await slack.wait_for(lambda: slack.calls.count("apps.connections.open") > 1)
    await slack.wait_until_connected()

    await slack.post(ann, general, "still there?")
    assert (await bot.next("message"))[0].text == "still there?"


async def test_a_token_revoked_while_serving_ends_the_connection(
    slack, connection, inbound, monkeypatch
):
    monkeypatch.setattr(connection_module, "_HEALTH_CHECK_SECONDS", 0.2)
    serving = asyncio.create_task(connection.serve(inbound))
    await slack.wait_until_connected()
    slack.fail_next("apps.connections.open", *["token_revoked"] * 10)
    await slack.drop_connections()

    with pytest.raises(InputError, match="token_revoked"):
        await asyncio.wait_for(serving, 20)


async def test_closing_lets_a_command_finish(slack, connection, bot, ann, general):
    async def answer_once_disconnected(interaction, *_):
        await slack.wait_for(lambda: not slack.is_connected)
        await interaction.responder.reply(Card("Done"))

    bot.behaviour["command"] = answer_once_disconnected
    await slack.command(ann, general, "/polquad help")
    await connection.close()

    assert [reply.text for reply in slack.replies(ann)] == ["Done"]


async def test_another_process_is_served(slack, ann, general):
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", ECHO_BOT, env=os.environ | slack.env, cwd=ROOT
    )
    try:
        await slack.wait_until_connected(timeout=60)
        await slack.command(ann, general, "/neutralize hello")
        assert (await slack.wait_for_reply(ann)).text == "hello"
    finally:
        process.kill()
        await process.wait()
