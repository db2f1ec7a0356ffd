"""Button and form ids, `v1:action:subject`. Old cards keep theirs, so actions are never renamed."""

from enum import StrEnum

_VERSION = "v1"


class Action(StrEnum):
    PERSPECTIVES = "perspectives"
    SETUP = "setup"


def control_id(action: Action, subject: object = "") -> str:
    return f"{_VERSION}:{action}:{subject}"


def read_control_id(control: str) -> tuple[str, str]:
    """The action and its subject, both empty when the id is not one of ours."""
    match control.split(":", 2):
        case [version, action, subject] if version == _VERSION:
            return action, subject
    return "", ""


def row_id(subject: str) -> int | None:
    return int(subject) if subject.isdecimal() and len(subject) <= 18 else None
