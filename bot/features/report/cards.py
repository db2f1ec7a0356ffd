"""The report as it goes to chat, and `/polquad report`: a summary, a picture and the page."""

import asyncio
import threading
from dataclasses import replace

from bot.chat.context import Context, NotAllowedError
from bot.chat.routes import Access, CommandRoute
from bot.features.report import wording
from bot.features.report.analysis import Finding
from bot.features.report.figures import CHANNELS_LISTED, Report, Timespan, period_at
from bot.features.report.gather import gather, learn_channel_names
from bot.features.report.wording import number
from core.chat.card import Attachment, Card, ChannelLink, Facts, Section, Span, paragraph
from core.chat.platform import CommandSpec, Platform
from core.clock import now
from storage.db.database import Database

_CHANNELS_NAMED = 3

# matplotlib is not thread-safe.
_drawing = threading.Lock()


_SPEC = CommandSpec("report", wording.ABOUT_COMMAND, "period", wording.ABOUT_ARGUMENT)


def summary_card(report: Report, footer: str) -> Card:
    opening = (*wording.opening(report), wording.caveat(report))
    sections: list[Section] = [paragraph(" ".join(filter(None, opening)))]
    if by_reason := [wording.reason_line(figures, report) for figures in report.by_reason]:
        sections.append(paragraph("\n".join(by_reason), heading="Cases by reason"))
    if to_try := wording.settings_to_try(report):
        sections.append(paragraph("\n".join(to_try), heading="A setting to try"))
    if report.reviews.cases or (report.messages.seen and report.before):
        rows = wording.conduct_rows(report)
        lines = (f"{label}: {now}" + f" (before: {was})" * bool(was) for label, now, was in rows)
        sections.append(paragraph("\n".join(lines), heading="Incidents and responses"))
    if facts := _facts(report):
        sections.append(Facts(tuple(facts)))
    if channels := _channels(report):
        sections.append(paragraph(*channels, heading="Most flags"))
    if findings := _findings(report):
        sections.append(paragraph(" ".join(findings), heading="Fairness check"))
    if not report.advice.is_premature:
        sections.append(paragraph(wording.advice(report), heading="Threshold"))
    title = f"{wording.TITLES[report.period.span]}: {wording.dates(report)}"
    return Card(title, tuple(sections), footer)


def _facts(report: Report) -> list[tuple[str, Span]]:
    reviews = report.reviews
    counts = {
        "Confirmed": reviews.confirmed,
        "Dismissed": reviews.dismissed,
        "Lapsed": reviews.lapsed,
        "Appeals": reviews.appeals,
        "Misses": reviews.misses,
        "Open now": report.open_now,
    }
    facts: list[tuple[str, Span]] = [(label, number(n)) for label, n in counts.items() if n]
    if report.costs:
        facts.append(("Cost", wording.cost(*report.costs)))
    return facts


def _channels(report: Report) -> list[Span]:
    spans: list[Span] = []
    for channel in report.channels[:_CHANNELS_NAMED]:
        if flagged := channel.messages.flagged:
            spans += [", ", ChannelLink(channel.id), f" ({number(flagged)})"]
    return spans[1:]


def _findings(report: Report) -> list[str]:
    """Left and right once there is a decision, and the other axis only when it shows a gap."""
    if not report.comparisons:
        return []
    across, up = report.comparisons
    shown = [across] if across.first.rate.n or across.second.rate.n else []
    return [wording.finding(each) for each in shown + [up] * (up.finding is Finding.GAP)]


async def files_for(database: Database, platform: Platform, report: Report) -> list[Attachment]:
    listed = (each.id for each in report.channels[:CHANNELS_LISTED])
    names = await learn_channel_names(database, platform, report.community, listed)
    renamed = (replace(each, name=names.get(each.id, each.name)) for each in report.channels)
    return await asyncio.to_thread(_draw, replace(report, channels=tuple(renamed)))


def _draw(report: Report) -> list[Attachment]:
    from bot.features.report.page import render_page

    stem = report.period.file_stem
    page = Attachment(f"{stem}.html", render_page([report], report.period.span).encode())
    if not report.weeks:
        return [page]

    from bot.features.report.picture import render_picture

    with _drawing:
        return [Attachment(f"{stem}.png", render_picture(report)), page]


async def show_report(context: Context, argument: str) -> None:
    word = argument.strip().lower() or Timespan.WEEK
    if word not in set(Timespan) - {Timespan.RANGE}:
        raise NotAllowedError(wording.UNKNOWN_SPAN)
    span = Timespan(word)
    period = period_at(span, now(), await context.policy())
    report = await gather(context.database, context.community, period)
    files = await files_for(context.database, context.platform, report)
    card = summary_card(report, wording.PRIVATE_CARD_FOOTER)
    await context.interaction.responder.reply(card, files)


ROUTES = (CommandRoute(_SPEC, show_report, Access.MODERATOR),)
