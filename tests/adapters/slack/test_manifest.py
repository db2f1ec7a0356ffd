from adapters.slack import tokens
from tests.support.samples import ROOT
from tests.support.slack_server.methods import SCOPE_OF
from tests.support.slack_server.state import MANIFEST

SCOPES = set(MANIFEST["oauth_config"]["scopes"]["bot"])


def test_the_scopes_are_exactly_those_that_the_adapter_needs():
    """The loopback Slack knows only the methods that the bot calls, and holds it to the scopes."""
    needed = {s.format(kind=k) for s in SCOPE_OF.values() if s for k in ("channels", "groups")}
    assert needed | {"commands"} == SCOPES == tokens.SCOPES


def test_the_guide_explains_every_scope():
    guide = (ROOT / "docs/slack.md").read_text()
    assert {scope for scope in SCOPES if f"`{scope}`" not in guide} == set()


def test_the_commands_shortcuts_and_events_are_declared():
    features, settings = MANIFEST["features"], MANIFEST["settings"]

    assert {c["command"] for c in features["slash_commands"]} == {"/neutralize", "/polquad"}
    assert {s["callback_id"]: s["name"] for s in features["shortcuts"]} == {
        "neutralize": "Neutralize",
        "report": "Send to moderators",
        "lens": "Map the framing",
    }
    assert set(settings["event_subscriptions"]["bot_events"]) == {
        "app_uninstalled",
        "channel_deleted",
        "group_deleted",
        "message.channels",
        "message.groups",
        "tokens_revoked",
    }
    assert settings["socket_mode_enabled"] and settings["interactivity"]["is_enabled"]
