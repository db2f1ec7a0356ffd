"""From the database to one community's figures."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.report.case_tally import CaseTally
from bot.report.compass import lay_out
from bot.report.fairness import compare_sides
from bot.report.figures import ModelCost, Report
from bot.report.message_tally import MessageTally
from bot.report.period import Period, Span
from bot.report.threshold import advise
from core.message import Community
from storage import communities, losses, reporting
from storage.columns import now
from storage.database import Database
from storage.tables import DailyUsage

CASES_AT_ONCE = 1000
DAYS_AT_ONCE = 7
# Where positions are hidden, moderators could match fewer posts than this to their cards.
FEWEST_ANONYMOUS = 10


async def gather(database: Database, community: Community, period: Period) -> Report:
    policy = await database.read(communities.policy_for, community)
    zone = ZoneInfo(policy.time_zone)
    cases = CaseTally(period, zone, policy.threshold)
    history = period.with_history
    is_everything = period.span is Span.EVERYTHING
    since = None if is_everything else datetime.combine(history.first, time(), zone)
    await _read_cases(database, community, since, cases)
    messages = MessageTally(period)
    await _read_counts(database, community, history, messages)
    names = await database.read(reporting.channel_names, community)
    usage = await database.read(reporting.usage, community, period.first, period.last)
    expired = await database.read(losses.expired_requests, community, period.first, period.last)

    def may_place(posts: int) -> bool:
        return not policy.hide_positions or posts >= FEWEST_ANONYMOUS

    def sum_up() -> Report:
        rulings = cases.flag_rulings
        return Report(
            community=community,
            period=period,
            days=messages.active_days() if is_everything else (period.first, period.last),
            built_at=now().astimezone(zone),
            threshold=policy.threshold,
            messages=messages.total(),
            weeks=messages.weeks(),
            channels=messages.channels(names),
            compass=lay_out(cases.posts, cases.moves) if may_place(len(cases.posts)) else None,
            comparisons=compare_sides(rulings) if may_place(len(rulings)) else None,
            posts_on_compass=len(cases.posts),
            decided_flags=len(rulings),
            rewrites=cases.rewrites(),
            reviews=cases.reviews(),
            open_now=cases.in_queue,
            advice=advise(cases.threshold_rulings, policy.threshold),
            costs=_costs(usage),
            expired_requests=expired,
        )

    return await asyncio.to_thread(sum_up)


async def _read_cases(
    database: Database, community: Community, since: datetime | None, tally: CaseTally
) -> None:
    after_id: int | None = 0
    while after_id is not None:
        page, after_id = await database.read(
            reporting.case_facts, community, after_id=after_id, limit=CASES_AT_ONCE, since=since
        )
        await asyncio.to_thread(tally.add, page)


async def _read_counts(
    database: Database, community: Community, period: Period, tally: MessageTally
) -> None:
    first = period.first
    while page := await database.read(
        reporting.counts, community, first, period.last, days=DAYS_AT_ONCE
    ):
        await asyncio.to_thread(tally.add, page)
        if page[-1].day == period.last:
            return
        first = page[-1].day + timedelta(days=1)


def _costs(usage: Iterable[DailyUsage]) -> tuple[ModelCost, ...]:
    by_model = defaultdict(list)
    for day in usage:
        by_model[day.model].append(day)
    return tuple(
        ModelCost(
            model,
            calls=sum(day.calls for day in days),
            tokens=sum(day.input_tokens + day.output_tokens for day in days),
            usd=sum(day.cost_usd for day in days),
            unpriced_calls=sum(day.unpriced_calls for day in days),
        )
        for model, days in sorted(by_model.items())
    )
