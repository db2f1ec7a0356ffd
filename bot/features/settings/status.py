"""`/polquad status` and `/polquad audit`, which only look."""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from bot import wording as shared
from bot.chat.context import Context, Moderator, NotAllowedError
from bot.chat.moderating import missing_powers
from bot.chat.routes import Control, control_id, row_id
from bot.chat.sections import channel_notes
from bot.features.settings import wording
from bot.features.settings.notices import TITLES, notice_text
from bot.features.settings.setup import look_up, review_fault
from bot.llm.budget import Cap
from bot.settings import Settings
from bot.wording import dollars
from core.chat.card import Button, Card, ChannelLink, Paragraph, Span, paragraph
from core.chat.message import Community
from core.chat.platform import Channel, Platform, Power
from core.chat.policy import Policy
from core.clock import now
from core.errors import PlatformError
from storage import communities
from storage.communities import audit, notices, spending
from storage.reporting.backlog import Backlog, backlog
from storage.tables import AuditEntry, ChannelSettings

FAILURE_DAYS = 7
STALLED_AFTER = timedelta(minutes=10)

AUDIT_PAGE_SIZE = 10


async def show_status(context: Context, _: str) -> None:
    await context.reply(await status_card(context.moderator, context.settings))


async def status_card(moderator: Moderator, settings: Settings) -> Card:
    since = now() - timedelta(days=FAILURE_DAYS)
    work = await moderator.database.read(backlog, moderator.community, failed_since=since)
    troubles = await moderator.database.read(notices.current, moderator.community)
    sections = (
        *(paragraph(notice_text(each), heading=TITLES[each.topic]) for each in troubles),
        _waiting(work),
        *await _spending(moderator, settings),
        _failures(work),
        *([await _permissions(moderator, moderator.platform)] if moderator.platform else ()),
    )
    footer = wording.STATUS_FOOTER.format(model=settings.model)
    return Card(wording.STATUS_TITLE, sections, footer)


def _waiting(work: Backlog) -> Paragraph:
    lines = [
        f"{label}: {count:,}"
        for name, label in wording.WAITING.items()
        if (count := getattr(work, name)) or name != "deferred_rewrites"
    ]
    if work.oldest_unscored_at:
        age = now() - work.oldest_unscored_at
        lines[0] += wording.OLDEST.format(age=_duration(age))
        if age > STALLED_AFTER:
            lines.append(wording.STALLED)
    return paragraph("\n".join(lines), heading=wording.BACKLOG)


def _duration(age: timedelta) -> str:
    seconds = max(0, int(age.total_seconds()))
    if seconds >= 7200:
        return shared.counted(seconds // 3600, "hour")
    if seconds >= 120:
        return shared.counted(seconds // 60, "minute")
    return shared.counted(seconds, "second")


async def _spending(moderator: Moderator, settings: Settings) -> Sequence[Paragraph]:
    """The overall figures are the operator's, and would tell of other communities."""
    cap = Cap.per_community(settings)
    if not cap.is_set:
        return ()
    spent = await moderator.database.read(spending.community_today, moderator.community)
    lines = []
    if cap.tokens is not None:
        lines.append(wording.TOKENS_USED.format(used=spent.tokens, cap=cap.tokens))
    if cap.dollars is not None:
        used = wording.DOLLARS_USED.format(used=dollars(spent.dollars), cap=dollars(cap.dollars))
        assumed = wording.ASSUMED_PRICE.format(price=spending.ASSUMED_DOLLARS_PER_MILLION_TOKENS)
        lines.append(used + assumed * bool(spent.unpriced_tokens))
    return (paragraph("\n".join(lines), heading=wording.BUDGET),)


def _failures(work: Backlog) -> Paragraph:
    counts = {label: getattr(work, name) for name, label in wording.FAILED.items()}
    lines = "\n".join(f"{label}: {count:,}" for label, count in counts.items() if count)
    heading = wording.FAILURES.format(days=FAILURE_DAYS)
    return paragraph(lines or wording.NO_FAILURES, heading=heading)


async def _permissions(moderator: Moderator, platform: Platform) -> Paragraph:
    review = await moderator.database.read(communities.review_channel, moderator.community)
    if review is None:
        return paragraph(wording.REVIEW_UNSET, heading=wording.REVIEW_CHANNEL)
    rows = await moderator.database.read(communities.channels, moderator.community)
    watched = [row.channel_id for row in rows if row.watched]
    try:
        seen = await look_up(platform, moderator.community, [review, *watched])
        policy = await moderator.database.read(communities.policy_for, moderator.community)
        lacking = {
            id_: await _lacking(platform, moderator.community, id_, policy)
            for id_ in watched
            if seen[id_]
        }
    except PlatformError:
        return paragraph(wording.UNCHECKED, heading=wording.PERMISSIONS)
    checks = [
        (review, review_fault(seen[review])),
        *((row.channel_id, _watch_fault(row, seen.get(row.channel_id))) for row in rows),
        *((id_, wording.LACKS_POWERS.format(powers=it)) for id_, it in lacking.items() if it),
    ]
    if faults := [(channel_id, fault) for channel_id, fault in checks if fault]:
        return channel_notes(faults, wording.PERMISSIONS)
    channels = shared.counted(len(watched), "watched channel")
    return paragraph(
        wording.PERMISSIONS_FINE.format(channels=channels), heading=wording.PERMISSIONS
    )


async def _lacking(
    platform: Platform, community: Community, channel_id: str, policy: Policy
) -> str:
    if policy.actions:
        return await missing_powers(platform, community, channel_id)
    slows = policy.automatic_slow_mode and Power.SLOW_MODE in platform.powers
    is_missing = slows and not await platform.has_power(community, channel_id, Power.SLOW_MODE)
    return Power.SLOW_MODE * is_missing


def _watch_fault(row: ChannelSettings, channel: Channel | None) -> str | None:
    if not row.watched:
        return wording.AWAITS_CONFIRMATION if row.awaits_confirmation else None
    if channel is None or not channel.bot_can_read:
        return wording.WATCHED_UNREADABLE
    return wording.NOW_SHARED if channel.is_external and not row.shared_allowed else None


async def show_audit_log(context: Context, argument: str) -> None:
    number = argument.strip().removeprefix("#")
    if number and row_id(number) is None:
        raise NotAllowedError(wording.AUDIT_BAD_CASE)
    await _show_audit_page(context, row_id(number), None)


async def turn_audit_page(context: Context, subject: str) -> None:
    case, _, before = subject.partition(":")
    await _show_audit_page(context, row_id(case), row_id(before))


async def _show_audit_page(context: Context, case_id: int | None, before_id: int | None) -> None:
    entries = await context.database.read(
        audit.latest, context.community, AUDIT_PAGE_SIZE + 1, before_id=before_id, case_id=case_id
    )
    page, zone = entries[:AUDIT_PAGE_SIZE], (await context.policy()).time_zone
    buttons = []
    if before_id is not None:
        buttons.append(Button(control_id(Control.AUDIT, f"{case_id or ''}:"), wording.NEWEST))
    if len(entries) > AUDIT_PAGE_SIZE:
        older = control_id(Control.AUDIT, f"{case_id or ''}:{page[-1].id}")
        buttons.append(Button(older, wording.OLDER))
    lines = tuple(_audit_line(entry, ZoneInfo(zone)) for entry in page)
    await context.reply(
        Card(
            wording.AUDIT_TITLE if case_id is None else wording.AUDIT_CASE_TITLE.format(id=case_id),
            lines or (paragraph(wording.AUDIT_EMPTY),),
            footer=wording.AUDIT_FOOTER.format(zone=zone) if lines else None,
            buttons=tuple(buttons),
        )
    )


def _audit_line(entry: AuditEntry, zone: ZoneInfo) -> Paragraph:
    spans: list[Span] = [entry.action[:1].upper() + entry.action[1:]]
    if entry.case_id is not None:
        spans.append(f" · {wording.AUDIT_CASE.format(id=entry.case_id)}")
    if entry.channel_id:
        spans += [" · ", ChannelLink(entry.channel_id)]
    if entry.detail:
        spans.append(f" · {entry.detail}")
    heading = f"{entry.at.astimezone(zone):%Y-%m-%d %H:%M}"
    if actor := entry.actor_name or entry.actor_id:
        heading += f", {actor}"
    return paragraph(*spans, heading=heading)
