import re

import yaml

from adapters.slack import tokens
from tests.support.samples import ROOT

MANIFEST = yaml.safe_load((ROOT / "docs/slack-manifest.yaml").read_text())
SCOPES = set(MANIFEST["oauth_config"]["scopes"]["bot"])

# The bot scopes that each SDK method needs, for public and private channels.
METHOD_SCOPES = {
    "apps_connections_open": set(),
    "auth_test": set(),
    "chat_delete": {"chat:write"},
    "chat_getPermalink": set(),
    "chat_postEphemeral": {"chat:write"},
    "chat_postMessage": {"chat:write"},
    "chat_update": {"chat:write"},
    "conversations_history": {"channels:history", "groups:history"},
    "conversations_info": {"channels:read", "groups:read"},
    "conversations_join": {"channels:join"},
    "conversations_members": {"channels:read", "groups:read"},
    "conversations_open": {"im:write"},
    "conversations_replies": {"channels:history", "groups:history"},
    "files_upload_v2": {"files:write"},
    "usergroups_list": {"usergroups:read"},
    "users_info": {"users:read"},
    "views_open": set(),
}


def test_the_scopes_are_exactly_those_that_the_adapter_needs():
    source = "".join(path.read_text() for path in (ROOT / "adapters/slack").glob("*.py"))
    called = set(re.findall(r"client\.([a-z]+_\w+)[(,]", source))

    assert called - {"base_url"} == set(METHOD_SCOPES)
    # Commands and downloads go through no SDK method.
    assert {"commands", "files:read"}.union(*METHOD_SCOPES.values()) == SCOPES == tokens.SCOPES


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
