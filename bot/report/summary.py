"""The short version, for chat."""

from bot.report import wording
from bot.report.fairness import Finding
from bot.report.figures import Report
from bot.report.formats import duration, number
from core.card import Card, ChannelLink, Facts, Section, Span, paragraph

_CHANNELS_NAMED = 3


def summary_card(report: Report, footer: str) -> Card:
    opening = (wording.headline(report), wording.trend(report), wording.caveat(report))
    sections: list[Section] = [paragraph(" ".join(filter(None, opening)))]
    if facts := _facts(report):
        sections.append(Facts(tuple(facts)))
    if channels := _channels(report):
        sections.append(paragraph(*channels, heading="Most flags"))
    if findings := _findings(report):
        sections.append(paragraph(" ".join(findings), heading="Fairness check"))
    if not report.advice.is_premature:
        sections.append(paragraph(wording.advice(report), heading="Threshold"))
    title = f"{wording.title(report.period.span)}: {wording.dates(report)}"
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
    if reviews.median_seconds is not None:
        facts.append(("Median time to decide", duration(reviews.median_seconds)))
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
