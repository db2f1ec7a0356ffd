"""From the database to a community's figures, a page of rows at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.features.report.analysis import advise, compare_sides, lay_out
from bot.features.report.figures import (
    Before,
    ModelCost,
    Period,
    Report,
    Timespan,
    period_at,
)
from bot.features.report.tallies import CaseTally, MessageTally
from bot.features.report.wording import short_id
from core.chat.message import Community
from core.clock import now
from core.errors import InputError
from core.scoring.sensitivity import SETTING_OF
from storage import communities, reporting
from storage.communities import configuration
from storage.db.database import Database
from storage.tables import (
    DailyUsage,
)

CASES_AT_ONCE = 1000
DAYS_AT_ONCE = 7
# Where positions are hidden, moderators could match fewer posts than this to their cards.
FEWEST_ANONYMOUS = 10

# The settings that change which posts are flagged.
_YARDSTICK = ("threshold", "allowed_phrases", "watched_phrases", *SETTING_OF.values())


async def gather(database: Database, community: Community, period: Period) -> Report:
    policy = await database.read(communities.policy_for, community)
    settings = await database.read(communities.find, community)
    zone = ZoneInfo(policy.time_zone)
    cases = CaseTally(period, zone, policy.threshold)
    history = period.with_history
    is_everything = period.span is Timespan.EVERYTHING
    since = None if is_everything else datetime.combine(history.first, time(), zone)
    await _read_cases(database, community, since, cases)
    messages = MessageTally(period)
    await _read_counts(database, community, history, messages)
    names = await database.read(reporting.channel_names, community)
    usage = await database.read(reporting.usage, community, period.first, period.last)
    expired = await database.read(reporting.expired_requests, community, period.first, period.last)

    conduct, before = await database.read(cases.conduct.total, community, period, zone), None
    if (earlier := period.before) and messages.total(earlier).seen:
        compared = Period(Timespan.RANGE, earlier.first, period.last).bounds(zone)
        before = Before(
            earlier,
            messages.total(earlier),
            await database.read(cases.conduct_before.total, community, earlier, zone),
            messages.outlook(earlier),
            await database.read(configuration.was_changed, community, _YARDSTICK, *compared),
        )

    def may_place(posts: int) -> bool:
        # Two ranges a day apart would give away that day's posts.
        is_anonymous = posts >= FEWEST_ANONYMOUS and period.span is not Timespan.RANGE
        return is_anonymous or not policy.hide_positions

    def sum_up() -> Report:
        rulings = cases.flag_rulings
        return Report(
            community=community,
            period=period,
            days=messages.active_days() if is_everything else (period.first, period.last),
            built_at=now().astimezone(zone),
            threshold=policy.threshold,
            messages=messages.total(period),
            weeks=messages.weeks(),
            channels=messages.channels(names),
            compass=lay_out(cases.posts, cases.moves) if may_place(len(cases.posts)) else None,
            comparisons=compare_sides(rulings) if may_place(len(rulings)) else None,
            posts_on_compass=len(cases.posts),
            flags_without_a_side=cases.without_a_side,
            decided_flags=len(rulings),
            rewrites=cases.rewrites(),
            reviews=cases.reviews(),
            open_now=cases.in_queue,
            advice=advise(cases.threshold_rulings, policy.threshold),
            costs=_costs(usage),
            conduct=conduct,
            before=before,
            by_reason=cases.by_reason.figures(policy),
            expired_requests=expired,
            is_scan_unfinished=bool(settings and settings.is_scan_unfinished),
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


async def stored_reports(database: Database, span: Timespan, chosen_id: str | None) -> list[Report]:
    """One for each community, each in its own time zone."""
    known = [settings.community for settings in await database.read(communities.known)]
    reports = []
    for community in known if chosen_id is None else _chosen(known, chosen_id):
        policy = await database.read(communities.policy_for, community)
        reports.append(await gather(database, community, period_at(span, now(), policy)))
    return reports


def _chosen(known: Sequence[Community], chosen_id: str) -> list[Community]:
    if chosen := [each for each in known if chosen_id in (each.id, short_id(each))]:
        return chosen
    stored = ", ".join(community.id for community in known) or "none"
    raise InputError(f"There is no community {chosen_id!r}. Those stored are: {stored}.")
