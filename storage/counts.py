"""Daily totals of messages and of model usage."""

from collections import Counter
from datetime import date
from zoneinfo import ZoneInfo

from sqlmodel import Session

from core.message import Community
from core.usage import Usage
from storage import communities
from storage.columns import now
from storage.tables import DailyCount, DailyUsage, Outcome


class Tally:
    """Gathers changes to the counts, so that a batch writes each row once."""

    def __init__(self) -> None:
        self._changes: Counter[tuple[date, str, Outcome]] = Counter()

    def add(self, day: date, channel_id: str, outcome: Outcome, messages: int) -> None:
        self._changes[day, channel_id, outcome] += messages

    def save(self, session: Session, community: Community) -> None:
        for (day, channel_id, outcome), messages in self._changes.items():
            if not messages:
                continue
            key = {
                "platform": community.platform,
                "community_id": community.id,
                "day": day,
                "channel_id": channel_id,
                "outcome": outcome,
            }
            row = session.get(DailyCount, key) or DailyCount.model_validate(key)
            row.messages += messages
            session.add(row)
        self._changes.clear()


def zone_of(session: Session, community: Community) -> ZoneInfo:
    """Days are the community's own, so that seven of them add up to its week."""
    return ZoneInfo(communities.policy_for(session, community).time_zone)


def today(session: Session, community: Community) -> date:
    return now().astimezone(zone_of(session, community)).date()


def totals(session: Session, community: Community) -> Counter[Outcome]:
    messages: Counter[Outcome] = Counter()
    for row in session.exec(DailyCount.of(community)):
        messages[row.outcome] += row.messages
    return +messages


def add_usage(session: Session, community: Community, model: str, usage: Usage) -> None:
    if not usage.calls:
        return
    key = {
        "platform": community.platform,
        "community_id": community.id,
        "day": today(session, community),
        "model": model,
    }
    row = session.get(DailyUsage, key) or DailyUsage.model_validate(key)
    row.calls += usage.calls
    row.input_tokens += usage.input_tokens
    row.output_tokens += usage.output_tokens
    if usage.cost_usd is None:
        row.unpriced_calls += usage.calls
        row.unpriced_tokens += usage.tokens
    else:
        row.cost_usd += usage.cost_usd
    session.add(row)
