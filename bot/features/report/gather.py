"""From the database to a community's figures."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from zoneinfo import ZoneInfo

from sqlmodel import Session

from bot.features.report import tallies
from bot.features.report.analysis import compare_sides, lay_out
from bot.features.report.figures import (
    Before,
    Conduct,
    Messages,
    Period,
    Report,
    Timespan,
    period_at,
)
from core.chat.message import Community
from core.chat.platform import Platform
from core.clock import now
from core.errors import InputError, PlatformError
from core.scoring.sensitivity import SETTING_OF
from storage import communities, reporting
from storage.cases import IS_RANKED, CaseFilter
from storage.communities import configuration
from storage.db.database import Database
from storage.reporting.facts import NO_FACTS, Facts, case_facts
from storage.tables import Case, DailyCount

# Where positions are hidden, moderators could match fewer posts than this to their cards.
FEWEST_ANONYMOUS = 10

# The settings that change which posts are flagged.
_YARDSTICK = ("threshold", "allowed_phrases", "watched_phrases", *SETTING_OF.values())


async def gather(database: Database, community: Community, period: Period) -> Report:
    """From one snapshot, and without holding up live work."""
    with database.reading_apart() as apart:
        return await apart.read(_report, community, period)


def _report(session: Session, community: Community, period: Period) -> Report:
    """A case belongs to the day of its post, as its message does in the counts."""
    policy = communities.policy_for(session, community)
    settings = communities.find(session, community)
    zone, history = ZoneInfo(policy.time_zone), period.with_history
    is_everything = period.span is Timespan.EVERYTHING

    def cases_of(days: Period, *, in_full: bool = True) -> Facts:
        sent = CaseFilter(sent_between=None if is_everything else days.bounds(zone))
        return case_facts(session, community, sent, in_full=in_full)

    def conduct_in(days: Period, cases: Facts) -> Conduct:
        incidents = reporting.count_incidents(session, community, *days.bounds(zone))
        actions = reporting.count_actions(session, community, *days.bounds(zone))
        return tallies.conduct(cases, zone, incidents, actions)

    def may_place(posts: Facts) -> bool:
        # Two ranges a day apart would give away that day's posts.
        is_anonymous = len(posts) >= FEWEST_ANONYMOUS and period.span is not Timespan.RANGE
        return is_anonymous or not policy.hide_positions

    active = reporting.active_days(session, community, history.first, history.last)
    trend = history
    if is_everything and active:
        trend = Period(Timespan.RANGE, active[1], active[1]).with_history
    days = reporting.counts(session, community, DailyCount.day, trend.first, trend.last)
    channels = reporting.counts(
        session, community, DailyCount.channel_id, period.first, period.last
    )

    cases, before = cases_of(period), None
    cases_before = cases_of(period.before) if period.before else NO_FACTS
    if (earlier := period.before) and tallies.messages_in(days, earlier).seen:
        compared = Period(Timespan.RANGE, earlier.first, period.last).bounds(zone)
        before = Before(
            earlier,
            tallies.messages_in(days, earlier),
            conduct_in(earlier, cases_before),
            tallies.outlook_for(days, period, earlier),
            configuration.was_changed(session, community, _YARDSTICK, *compared),
        )

    flags = cases.where(lambda it: tallies.is_flag(it) and tallies.has_its_score(it))
    placed = flags.where(tallies.is_placed)
    moves = placed.moves
    rulings = tallies.rulings(cases if is_everything else cases_of(history, in_full=False))
    ruled = rulings.where(tallies.is_flag)
    comparisons = compare_sides(ruled.posts, ruled.are(tallies.is_confirmed))
    return Report(
        community=community,
        period=period,
        days=active if is_everything else (period.first, period.last),
        built_at=now().astimezone(zone),
        threshold=policy.threshold,
        messages=Messages.together(channels.values()),
        weeks=tallies.weeks(days, active[0], trend.last) if active else (),
        channels=tallies.channels(channels, reporting.channel_names(session, community)),
        compass=lay_out(placed.posts, moves) if may_place(placed) else None,
        comparisons=comparisons if may_place(ruled) else None,
        posts_on_compass=len(placed),
        flags_without_a_side=len(flags) - len(placed),
        decided_flags=len(ruled),
        rewrites=tallies.rewrites(placed, moves),
        reviews=tallies.reviews(cases),
        open_now=Case.count(session, community, IS_RANKED),
        advice=tallies.advice(rulings, policy.threshold),
        costs=reporting.costs(session, community, period.first, period.last),
        conduct=conduct_in(period, cases),
        before=before,
        by_reason=tallies.by_reason(cases, cases_before, policy),
        expired_requests=reporting.expired_requests(session, community, period.first, period.last),
        is_scan_unfinished=bool(settings and settings.is_scan_unfinished),
    )


async def learn_channel_names(
    database: Database, platform: Platform, community: Community, channel_ids: Iterable[str]
) -> dict[str, str]:
    """Asks the platform, and stores as many as it gives."""
    names = {}
    with suppress(PlatformError):
        for channel_id in channel_ids:
            if channel := await platform.channel(community, channel_id):
                names[channel_id] = channel.name
    if names:
        await database.write(reporting.remember_names, community, names)
    return names


async def stored_reports(database: Database, span: Timespan, chosen_id: str | None) -> list[Report]:
    """One for each community, each in its own time zone."""
    known = [settings.community for settings in await database.read(communities.known)]
    reports = []
    for community in known if chosen_id is None else _chosen(known, chosen_id):
        policy = await database.read(communities.policy_for, community)
        reports.append(await gather(database, community, period_at(span, now(), policy)))
    return reports


def _chosen(known: Sequence[Community], chosen_id: str) -> list[Community]:
    if chosen := [each for each in known if chosen_id in (each.id, each.short_id)]:
        return chosen
    stored = ", ".join(community.id for community in known) or "none"
    raise InputError(f"There is no community {chosen_id!r}. Those stored are: {stored}.")
