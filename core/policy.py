"""What a community has chosen, as it applies in one channel."""

from dataclasses import dataclass
from enum import StrEnum

from core.message import Member

DEFAULT_THRESHOLD = 7.0


class Mode(StrEnum):
    # Cases are recorded, and no card is sent.
    SHADOW = "shadow"
    REVIEW = "review"
    # As review, and the author also gets the suggestion privately.
    NUDGE = "nudge"


@dataclass(frozen=True)
class People:
    """Members, named one by one or through their roles or user groups."""

    member_ids: frozenset[str] = frozenset()
    group_ids: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.member_ids or self.group_ids)

    def __contains__(self, member: Member) -> bool:
        return member.id in self.member_ids or not self.group_ids.isdisjoint(member.group_ids)


@dataclass(frozen=True)
class Policy:
    threshold: float = DEFAULT_THRESHOLD
    mode: Mode = Mode.REVIEW
    # Leave out quadrant and coordinates wherever an author can be identified.
    hide_positions: bool = False
    lapse_hours: int = 72
    # For each watched channel. Further cases go into a digest.
    cards_per_hour: int = 10
    nudge_cooldown_minutes: int = 60
    retention_days: int = 30
    # Monday is 0.
    report_weekday: int = 0
    report_hour: int = 9
    time_zone: str = "UTC"
    exempt: People = People()
    moderators: People = People()


def default_policy(platform: str, threshold: float) -> Policy:
    """At work, a colleague's politics is nobody's business, so Slack starts with it hidden."""
    return Policy(threshold=threshold, hide_positions=platform == "slack")
