"""`/polquad status`: incidents, the backlog, spending, failures and missing permissions."""

from collections.abc import Sequence
from datetime import timedelta

from bot.budget import Cap
from bot.chat.context import Context
from bot.chat.notices import TITLES, notice_text
from bot.chat.settings import wording
from bot.chat.settings.channel_links import channel_notes, look_up, review_fault
from bot.report.formats import dollars
from core.card import Card, Paragraph, paragraph
from core.errors import PlatformError
from core.platform import Channel
from storage import communities, notices, spending
from storage.backlog import Backlog, backlog
from storage.columns import now
from storage.tables import ChannelSettings

FAILURE_DAYS = 7
STALLED_AFTER = timedelta(minutes=10)


async def show(context: Context, _: str) -> None:
    since = now() - timedelta(days=FAILURE_DAYS)
    work = await context.database.read(backlog, context.community, failed_since=since)
    incidents = await context.database.read(notices.current, context.community)
    sections = (
        *(paragraph(notice_text(each), heading=TITLES[each.topic]) for each in incidents),
        _waiting(work),
        *await _spending(context),
        _failures(work),
        await _permissions(context),
    )
    footer = wording.STATUS_FOOTER.format(model=context.settings.model)
    await context.reply(Card(wording.STATUS_TITLE, sections, footer))


def _waiting(work: Backlog) -> Paragraph:
    lines = [
        wording.UNSCORED.format(count=work.unscored),
        wording.REWRITES_WAITING.format(count=work.rewrites),
        wording.REQUESTS_WAITING.format(count=work.requests),
        wording.CARDS_WAITING.format(count=work.cards),
        wording.OPEN_CASES.format(count=work.open_cases),
    ]
    if work.deferred_rewrites:
        lines.insert(2, wording.REWRITES_DEFERRED.format(count=work.deferred_rewrites))
    if work.oldest_unscored_at:
        age = now() - work.oldest_unscored_at
        lines[0] += wording.OLDEST.format(age=_duration(age))
        if age > STALLED_AFTER:
            lines.append(wording.STALLED)
    return paragraph("\n".join(lines), heading=wording.BACKLOG)


def _duration(age: timedelta) -> str:
    seconds = max(0, int(age.total_seconds()))
    if seconds >= 7200:
        return wording.counted(seconds // 3600, "hour")
    if seconds >= 120:
        return wording.counted(seconds // 60, "minute")
    return wording.counted(seconds, "second")


async def _spending(context: Context) -> Sequence[Paragraph]:
    """The overall figures are the operator's, and would tell of other communities."""
    cap = Cap.per_community(context.settings)
    if not cap.is_set:
        return ()
    spent = await context.database.read(spending.community_today, context.community)
    lines = []
    if cap.tokens is not None:
        lines.append(wording.TOKENS_USED.format(used=spent.tokens, cap=cap.tokens))
    if cap.dollars is not None:
        used = wording.DOLLARS_USED.format(used=dollars(spent.dollars), cap=dollars(cap.dollars))
        assumed = wording.ASSUMED_PRICE.format(price=spending.ASSUMED_DOLLARS_PER_MILLION_TOKENS)
        lines.append(used + assumed * bool(spent.unpriced_tokens))
    return (paragraph("\n".join(lines), heading=wording.BUDGET),)


def _failures(work: Backlog) -> Paragraph:
    counts = {
        wording.FAILED_SCORES: work.failed_scores,
        wording.FAILED_REWRITES: work.failed_rewrites,
        wording.SHED: work.shed,
        wording.EXPIRED_REQUESTS: work.expired_requests,
        wording.REFUSED_CARDS: work.refused_cards,
    }
    lines = "\n".join(line.format(count=count) for line, count in counts.items() if count)
    heading = wording.FAILURES.format(days=FAILURE_DAYS)
    return paragraph(lines or wording.NO_FAILURES, heading=heading)


async def _permissions(context: Context) -> Paragraph:
    review = await context.database.read(communities.review_channel, context.community)
    if review is None:
        return paragraph(wording.REVIEW_UNSET, heading=wording.REVIEW_CHANNEL)
    rows = await context.database.read(communities.channels, context.community)
    watched = [row.channel_id for row in rows if row.watched]
    try:
        seen = await look_up(context, [review, *watched])
    except PlatformError:
        return paragraph(wording.UNCHECKED, heading=wording.PERMISSIONS)
    checks = [
        (review, review_fault(seen[review])),
        *((row.channel_id, _watch_fault(row, seen.get(row.channel_id))) for row in rows),
    ]
    if faults := [(channel_id, fault) for channel_id, fault in checks if fault]:
        return channel_notes(faults, wording.PERMISSIONS)
    channels = wording.counted(len(watched), "watched channel")
    return paragraph(
        wording.PERMISSIONS_FINE.format(channels=channels), heading=wording.PERMISSIONS
    )


def _watch_fault(row: ChannelSettings, channel: Channel | None) -> str | None:
    if not row.watched:
        return wording.AWAITS_CONFIRMATION if row.awaits_confirmation else None
    if channel is None or not channel.bot_can_read:
        return wording.WATCHED_UNREADABLE
    return wording.NOW_SHARED if channel.is_external and not row.shared_allowed else None
