import pytest

from adapters.slack.connection import SlackConnection


async def test_a_good_set_up_passes_with_no_socket(slack, connection):
    assert [finding.ok for finding in await connection.check()] == [True, True, True]
    assert not (slack.is_connected or connection.connected)


@pytest.mark.parametrize(
    ("bot_token", "app_token", "fixes"),
    [
        ("xoxb-revoked", None, ["SLACK_BOT_TOKEN"]),
        (None, "xapp-revoked", ["SLACK_APP_TOKEN"]),
        (None, "", ["SLACK_APP_TOKEN"]),
        ("xapp-loopback", "xoxb-loopback", ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"]),
    ],
)
async def test_each_bad_token_is_named(slack, bot_token, app_token, fixes):
    tokens = bot_token or slack.bot_token, slack.app_token if app_token is None else app_token
    findings = await SlackConnection(*tokens, api_url=slack.api_url).check()
    assert [finding.fix.split()[1] for finding in findings if not finding.ok] == fixes


async def test_missing_scopes_and_an_outage_are_told_apart(slack, connection):
    slack.workspace.scopes -= {"im:write", "files:write"}
    slack.fail_next("apps.connections.open", "outage")
    scopes, app_token = [finding for finding in await connection.check() if not finding.ok]
    assert "lacks files:write, im:write." in scopes.detail and "reinstall" in scopes.fix
    assert "network" in app_token.fix


async def test_connected_follows_the_socket(slack, connection, bot):
    await slack.wait_for(lambda: connection.connected)
    with slack.holding("apps.connections.open"):
        await slack.drop_connections()
        await slack.wait_for(lambda: not connection.connected)
    await slack.wait_for(lambda: connection.connected, 60)
