"""The workspace's records."""

import itertools
import time
from dataclasses import dataclass, field

import yaml

from tests.support.samples import ROOT
from tests.support.slack_server import block_kit
from tests.support.slack_server.reading import nodes, pings_in, visible_text, would_unfurl

TEAM_ID = "T0000001"
BOT_USER_ID = "U0BOT"
BOT_ID = "B0BOT"
BOT_TOKEN = "xoxb-loopback"
ADMIN_TOKEN = "xoxp-loopback"
APP_TOKEN = "xapp-loopback"
MANIFEST = yaml.safe_load((ROOT / "docs/slack-manifest.yaml").read_text())


class ApiError(Exception):
    """Answered as `{"ok": false, "error": code}`, with these fields."""

    def __init__(self, code, **fields):
        super().__init__(code)
        self.fields = fields


@dataclass
class Channel:
    # The conversation object, which a test may change.
    info: dict
    # None stands for every member of the workspace.
    member_ids: set[str] | None
    has_bot: bool
    # Message objects by ts, oldest first.
    history: dict[str, dict] = field(default_factory=dict)


@dataclass(eq=False)
class Sent:
    """A message of the bot's. It reads as its latest version."""

    channel_id: str
    ts: str
    # The one member who sees a private reply.
    only_for: str | None
    versions: list[dict]

    @property
    def payload(self):
        return self.versions[-1]

    @property
    def text(self):
        return visible_text(self.payload.get("blocks")) or self.payload["text"]

    @property
    def buttons(self):
        """Button ids by label."""
        found = (n for n in nodes(self.payload.get("blocks")) if n.get("type") == "button")
        return {button["text"]["text"]: button["action_id"] for button in found}


@dataclass(eq=False)
class Modal:
    member_id: str
    view: dict
    is_open: bool = True
    # By field, from the last submission.
    errors: dict = field(default_factory=dict)

    @property
    def text(self):
        return visible_text(self.view)

    @property
    def fields(self):
        """Input blocks by name."""
        return {b["block_id"]: b for b in self.view["blocks"] if b["type"] == "input"}


@dataclass
class Upload:
    filename: str
    content: bytes | None = None
    channel_id: str | None = None
    # Of the message that shares it.
    ts: str | None = None
    is_shared: bool = False


@dataclass
class Trigger:
    member_id: str
    issued_at: float
    is_used: bool = False


@dataclass
class ResponseUrl:
    channel_id: str
    member_id: str
    issued_at: float
    # What `replace_original` overwrites.
    source: Sent | None
    posts: int = 0


class Workspace:
    def __init__(self):
        self.url = ""
        self.users: dict[str, dict] = {}
        self.groups: list[dict] = []
        self.channels: dict[str, Channel] = {}
        self.sent: list[Sent] = []
        self.modals: list[Modal] = []
        self.files: dict[str, Upload] = {}
        self.triggers: dict[str, Trigger] = {}
        self.response_urls: dict[str, ResponseUrl] = {}
        self.violations: list[str] = []
        self.pings: list[str] = []
        self.skipped_seconds = 0.0
        self.on_send = lambda channel_id: None
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self._numbers = itertools.count(1)
        self._last_microsecond = 0

    def now(self):
        return time.monotonic() + self.skipped_seconds

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):07}"

    def new_ts(self):
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    @property
    def token_owner(self):
        """The admin whose user token it is."""
        return next(id_ for id_, user in self.users.items() if user["is_admin"])

    def members_of(self, channel):
        return sorted(self.users if channel.member_ids is None else channel.member_ids)

    def refuse(self, code, problem):
        """An error that a correct bot never causes."""
        self.violations.append(f"{code}: {problem}")
        return ApiError(code)

    def inspect(self, payload, check=block_kit.check_message):
        try:
            check(payload)
        except (block_kit.InvalidPayloadError, KeyError) as problem:
            raise self.refuse("invalid_blocks", repr(problem)) from None
        self.pings += pings_in(payload)
        if would_unfurl(payload):
            self.violations.append("a link would unfurl")

    def add_sent(self, channel_id, payload, *, only_for=None):
        self.inspect(payload)
        sent = Sent(channel_id, self.new_ts(), only_for, [payload])
        self.sent.append(sent)
        if only_for is None:
            names = ("text", "blocks", "metadata", "thread_ts")
            kept = {name: payload[name] for name in names if payload.get(name)}
            message = {"type": "message", "ts": sent.ts, "user": BOT_USER_ID, "bot_id": BOT_ID}
            self.channels[channel_id].history[sent.ts] = message | kept
        return sent

    def update_sent(self, sent, payload):
        self.inspect(payload)
        sent.versions.append(payload)
        if sent.only_for is None:
            kept = {key: payload[key] for key in ("text", "blocks", "metadata") if key in payload}
            self.channels[sent.channel_id].history[sent.ts] |= kept
