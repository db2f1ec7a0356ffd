"""What moderators had the bot do about a case or an incident."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlmodel import Field

from storage.columns import MemberJson
from storage.tables.base import Versioned


class Act(StrEnum):
    """What a moderator can have the bot do. Each value is its line in the audit log."""

    DELETE = "deleted the post"
    TIME_OUT = "timed the author out"
    WARN = "warned the author"
    BAN = "banned the author"
    LIFT_TIME_OUT = "lifted the timeout"
    LIFT_BAN = "lifted the ban"
    NOTE = "added a note"
    COOL_DOWN = "posted a cool-down notice"
    SLOW_MODE = "turned on slow mode"


@dataclass(frozen=True)
class Action:
    act: Act
    at: datetime
    # How long for, or the words of a warning or a note.
    detail: str = ""
    moderator_id: str | None = None
    moderator_name: str | None = None
    # False from the click until the platform has answered. It is never tried again.
    is_done: bool = False


class ActedOn(Versioned):
    actions: tuple[Action, ...] | None = Field(default=None, sa_type=MemberJson(tuple[Action, ...]))

    def action(self, act: Act) -> Action | None:
        return next((each for each in self.actions or () if each.act is act), None)

    @property
    def sanctions(self) -> list[Action]:
        return [each for each in self.actions or () if each.act is not Act.NOTE]
