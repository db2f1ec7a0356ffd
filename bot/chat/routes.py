"""What a feature declares so that the router can reach it: its routes and control ids."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bot.chat.context import Context
from core.chat.card import Answers
from core.chat.message import Community, Message
from core.chat.platform import CommandSpec, MessageActionSpec

# The one command that is not under `/polquad`.
NEUTRALIZE = "neutralize"

_VERSION = "v1"
_COMMUNITY_MARK = "@"

# The text is a command's argument or a control's subject.
Handler = Callable[[Context, str], Awaitable[None]]


class Control(StrEnum):
    """The action in a button's or a form's id. Old cards keep theirs, so none is ever renamed."""

    # Review
    QUEUE = "queue"
    CASE = "case"
    PERSPECTIVES = "perspectives"
    CONFIRM = "confirm"
    DISMISS = "dismiss"
    DISMISS_ALL = "dismiss_all"
    REOPEN = "reopen"
    UNDO = "undo"
    REWRITE = "rewrite"
    DISMISS_NOW = "dismiss-now"
    ALLOW = "allow"
    DELETE = "delete"
    TIME_OUT = "time-out"
    WARN = "warn"
    NOTE = "note"
    BAN = "ban"
    LIFT = "lift"
    CONTEXT = "context"
    MORE = "more"
    # Incidents
    CONFIRM_ALL = "confirm-all"
    COOL_DOWN = "cool-down"
    SLOW_MODE = "slow-mode"
    SUGGEST_ALL = "suggest-all"
    TIMELINE = "timeline"
    # Authors
    SUGGEST = "suggest"
    INBOX = "inbox"
    OWN_CASE = "my-case"
    APPEAL = "appeal"
    APPEAL_WORDS = "appeal-words"
    REPORT_AS = "report-as"
    REPORT_WORDS = "report-words"
    # Neutralize
    AGAIN = "again"
    EDIT = "edit"
    POST = "post"
    WHY = "why"
    # Settings
    OVERVIEW = "settings"
    SETUP = "setup"
    CONFIRM_CHANNEL = "watch"
    DROP_CHANNELS = "watch-none"
    NOTICE = "notice"
    FLAGGING = "set-flagging"
    LIMITS = "set-limits"
    REPORT_TIME = "set-report"
    PEOPLE = "set-people"
    PAGE = "set-page"
    PICK_CHANNEL = "pick-channel"
    CHANNEL = "set-channel"
    AUDIT = "audit"
    # Privacy
    PRIVACY = "privacy"
    OPT_IN = "opt-in"
    OPT_OUT = "opt-out"
    DOWNLOAD = "my-data"
    ASK_TO_ERASE = "erase-ask"
    ERASE = "erase"
    # Lens
    MAP = "lens"
    MAP_PAGE = "lens-page"


def control_id(action: Control, subject: object = "") -> str:
    return f"{_VERSION}:{action}:{subject}"


def direct_control_id(action: Control, community: Community, subject: object = "") -> str:
    """For a member's button in a direct message, where Discord does not name the community."""
    return control_id(action, f"{subject}{_COMMUNITY_MARK}{community.id}")


def split_community(subject: str) -> tuple[str, str]:
    """The subject proper, and the id of the community that it names, if any."""
    proper, _, community_id = subject.partition(_COMMUNITY_MARK)
    return proper, community_id


def read_control_id(control: str) -> tuple[str, str]:
    """The action and its subject, both empty when the id is not one of ours."""
    match control.split(":", 2):
        case [version, action, subject] if version == _VERSION:
            return action, subject
    return "", ""


def row_id(subject: str) -> int | None:
    return int(subject) if subject.isdecimal() and len(subject) <= 18 else None


class Access(Enum):
    """Who may use a route. The router checks this before any handler runs."""

    MEMBER = auto()
    MODERATOR = auto()
    ADMIN = auto()


@dataclass(frozen=True)
class CommandRoute:
    """`/polquad NAME`. `/polquad help` shows its description, so keep that to a few words."""

    spec: CommandSpec
    handler: Handler
    access: Access


@dataclass(frozen=True)
class MessageRoute:
    spec: MessageActionSpec
    handler: Callable[[Context, Message], Awaitable[None]]
    access: Access


@dataclass(frozen=True)
class ButtonRoute:
    action: Control
    handler: Handler
    access: Access


@dataclass(frozen=True)
class FormRoute:
    action: Control
    handler: Callable[[Context, str, Answers], Awaitable[None]]
    access: Access


Route = CommandRoute | MessageRoute | ButtonRoute | FormRoute
