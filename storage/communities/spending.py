"""What has been spent today, as the budgets count it."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import Session

from core.chat.message import Community
from core.clock import now
from core.usage import Usage
from storage import communities
from storage.tables import DailySpending, DailyUsage

# An unpriced model is not free. This errs on the high side, so that a cap in money still holds.
ASSUMED_DOLLARS_PER_MILLION_TOKENS = 10


@dataclass(frozen=True)
class Spent:
    tokens: int = 0
    priced_dollars: float = 0.0
    unpriced_tokens: int = 0

    @property
    def dollars(self) -> float:
        return self.priced_dollars + self.unpriced_tokens * ASSUMED_DOLLARS_PER_MILLION_TOKENS / 1e6

    def plus(self, usage: Usage) -> "Spent":
        unpriced = usage.tokens if usage.cost_usd is None else 0
        dollars = self.priced_dollars + (usage.cost_usd or 0)
        return Spent(self.tokens + usage.tokens, dollars, self.unpriced_tokens + unpriced)


@dataclass(frozen=True)
class Charge:
    # None for work that no community asked for, such as `polquad score` or a probe.
    community: Community | None
    model: str
    usage: Usage


def record(session: Session, charges: Iterable[Charge]) -> None:
    day = now().date()
    overall = session.get(DailySpending, day) or DailySpending(day=day)
    for charge in charges:
        usage = charge.usage
        overall.tokens += usage.tokens
        if usage.cost_usd is None:
            overall.unpriced_tokens += usage.tokens
        else:
            overall.cost_usd += usage.cost_usd
        # The community may have been erased during the call.
        if charge.community and communities.find(session, charge.community):
            _add_daily_usage(session, charge.community, charge.model, usage)
    session.add(overall)


def overall_today(session: Session) -> Spent:
    row = session.get(DailySpending, now().date())
    return Spent(row.tokens, row.cost_usd, row.unpriced_tokens) if row else Spent()


def community_today(session: Session, community: Community) -> Spent:
    today = DailyUsage.of(community, DailyUsage.day == communities.today(session, community))
    rows = session.exec(today).all()
    return Spent(
        sum(row.input_tokens + row.output_tokens for row in rows),
        sum(row.cost_usd for row in rows),
        sum(row.unpriced_tokens for row in rows),
    )


def _add_daily_usage(session: Session, community: Community, model: str, usage: Usage) -> None:
    if not usage.calls:
        return
    day = communities.today(session, community)
    row = DailyUsage.ensure(session, community, day=day, model=model)
    row.calls += usage.calls
    row.input_tokens += usage.input_tokens
    row.output_tokens += usage.output_tokens
    if usage.cost_usd is None:
        row.unpriced_calls += usage.calls
        row.unpriced_tokens += usage.tokens
    else:
        row.cost_usd += usage.cost_usd
