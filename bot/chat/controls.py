"""Button and form ids, `v1:action:subject`. Old cards keep theirs, so actions are never renamed."""

from enum import StrEnum

from core.message import Community

_VERSION = "v1"
_COMMUNITY_MARK = "@"


class Action(StrEnum):
    AGAIN = "again"
    APPEAL = "appeal"
    CASE = "case"
    CONFIRM = "confirm"
    DISMISS = "dismiss"
    DISMISS_ALL = "dismiss_all"
    EDIT = "edit"
    INBOX = "inbox"
    PERSPECTIVES = "perspectives"
    POST = "post"
    QUEUE = "queue"
    REOPEN = "reopen"
    REWRITE = "rewrite"
    SETUP = "setup"
    SUGGEST = "suggest"
    WHY = "why"


def control_id(action: str, subject: object = "") -> str:
    return f"{_VERSION}:{action}:{subject}"


def direct_control_id(action: str, community: Community, subject: object = "") -> str:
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
