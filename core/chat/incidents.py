"""When flagged posts are an argument or a pile-on, and which way it is going."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile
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


class Attack(NamedTuple):
    sent_at: datetime
    author: str
    target: str
    # All that is known is that it lies in a Slack thread which the target began.
    is_guessed: bool = False


def piled_on(attacks: Iterable[Attack]) -> dict[str, list[str]]:
    """Each member whom several attack within one `WINDOW`, and all who attacked them."""
    against = defaultdict(list)
    for attack in sorted(attacks):
        if attack.author != attack.target:
            against[attack.target].append(attack)
    return {
        target: list(dict.fromkeys(each.author for each in theirs))
        for target, theirs in against.items()
        if any(_are_several(theirs[start:]) for start in range(len(theirs)))
    }


def _are_several(attacks: Sequence[Attack]) -> bool:
    close = list(takewhile(lambda it: it.sent_at - attacks[0].sent_at < WINDOW, attacks))
    # Two members who insult each other in a third's thread are not attacking the third.
    return len({it.author for it in close}) >= 2 + all(it.is_guessed for it in close)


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
