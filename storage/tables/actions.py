"""What moderators had the bot do about a case or an incident."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field

from core.clock import now
from core.scoring.reasons import Reason
from storage.columns import MemberJson, MemberText, Moment, one_of
from storage.tables.base import Numbered, Versioned, owned_by_community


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


SANCTIONS = (Act.WARN, Act.DELETE, Act.TIME_OUT, Act.BAN)
LIFTED_BY = {Act.TIME_OUT: Act.LIFT_TIME_OUT, Act.BAN: Act.LIFT_BAN}


@dataclass(frozen=True)
class Action:
    act: Act
    at: datetime
    # How long for, or the words of a warning, a ban or a note.
    detail: str = ""
    moderator_id: str | None = None
    moderator_name: str | None = None
    # False from the click until the platform has answered. It is never tried again.
    is_done: bool = False
    # The rest are a sanction's. An edit may change the case's own reasons afterwards.
    reason: Reason | None = None
    until: datetime | None = None
    # No message reached the author.
    is_untold: bool = False
    # Its case was dismissed, so it no longer counts against the author.
    is_withdrawn: bool = False

    @property
    def length(self) -> str:
        return self.detail if self.act is Act.TIME_OUT else ""

    @property
    def words(self) -> str:
        return "" if self.length else self.detail


class ActedOn(Versioned):
    actions: tuple[Action, ...] | None = Field(default=None, sa_type=MemberJson(tuple[Action, ...]))

    def action(self, act: Act) -> Action | None:
        standing = (each for each in self.actions or () if not each.is_withdrawn)
        return next((each for each in standing if each.act is act), None)

    @property
    def sanctions_given(self) -> list[Action]:
        return [each for each in self.actions or () if each.act in SANCTIONS]

    @property
    def sanctions(self) -> list[Action]:
        """Those that count against the author."""
        return [each for each in self.sanctions_given if not each.is_withdrawn]

    @property
    def in_force(self) -> list[Action]:
        """The ban and then the timeout, if they have been neither lifted nor served."""
        found: dict[Act, Action] = {}
        for each in self.actions or ():
            if each.act is Act.BAN or (each.until and each.until > now()):
                found[LIFTED_BY[each.act]] = each
            elif each.is_done:
                found.pop(each.act, None)
        return sorted(found.values(), key=lambda each: each.act is not Act.BAN)

    @property
    def is_banned(self) -> bool:
        return any(each.act is Act.BAN for each in self.in_force)


class KeptSanction(Numbered, table=True):
    """A sanction whose case was erased or expired. It has no words, and no link to that case."""

    __tablename__ = "kept_sanctions"
    __table_args__ = (owned_by_community(), Index(None, "platform", "community_id", "member_id"))

    member_id: str
    member_name: str | None = Field(sa_type=MemberText)
    act: Act = Field(sa_type=one_of(Act))
    at: datetime = Field(sa_type=Moment)
    length: str
    reason: Reason | None = Field(sa_type=one_of(Reason))
