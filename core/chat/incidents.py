"""When flagged posts in one conversation are an argument, and which way it is going."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from core.chat.policy import Policy

# The flags that open an incident lie within this.
WINDOW = timedelta(minutes=15)
# It ends after this long without a flag.
QUIET = timedelta(minutes=30)
# Its trend compares two stretches of this length.
PULSE = timedelta(minutes=5)


class Trend(StrEnum):
    RISING = "rising"
    STEADY = "steady"
    COOLING = "cooling"


class Flag(NamedTuple):
    sent_at: datetime
    author: str | None
    has_own_card: bool


def is_argument(authors: Sequence[str | None], policy: Policy) -> bool:
    """Given the author of each flag in one `WINDOW`."""
    return len(authors) >= policy.incident_posts and len(set(authors)) > 1


def trend(flagged_at: Iterable[datetime], at: datetime) -> Trend:
    stretches = [max(at - moment, timedelta()) // PULSE for moment in flagged_at]
    latest, before = stretches.count(0), stretches.count(1)
    if latest > before:
        return Trend.RISING
    return Trend.STEADY if latest and latest == before else Trend.COOLING


def count_cards(conversation: Iterable[Flag], policy: Policy) -> int:
    """The new messages that these flags would make, before any cap or grouping of copies."""
    cards = 0
    recent: list[Flag] = []
    ends_at = None
    for flag in sorted(conversation, key=lambda flag: flag.sent_at):
        recent = [*(each for each in recent if flag.sent_at - each.sent_at < WINDOW), flag]
        is_inside = ends_at is not None and flag.sent_at < ends_at
        opens = not is_inside and is_argument([each.author for each in recent], policy)
        ends_at = flag.sent_at + QUIET if is_inside or opens else None
        cards += opens + (flag.has_own_card or ends_at is None)
    return cards
