"""The sentences, numbers and dates that the page, the picture and the summary share."""

import unicodedata
from collections.abc import Sequence
from datetime import date

from bot.features.report import analysis
from bot.features.report.analysis import Comparison, Finding
from bot.features.report.figures import (
    WEEKS_OF_HISTORY,
    ChannelFigures,
    Conduct,
    ReasonFigures,
    Report,
    Timespan,
)
from bot.wording import counted, dollars
from core.chat.message import DIRECT_EXPORT, FILE_PLATFORM, Community
from core.scoring.reasons import MARKED, NO_OFFENCE, Reason
from core.scoring.sensitivity import choices_for
from storage.reporting import DIRECT_CONVERSATION, ModelCost
from storage.tables import Act

_LONGEST_NAME = 80

ABOUT_COMMAND = "The weekly bias report"
ABOUT_ARGUMENT = "last (the last full week, the default), now (this week so far) or all"
UNKNOWN_SPAN = (
    "Use /polquad report for the last full week, /polquad report now for this week so far, "
    "or /polquad report all for everything."
)
CARD_FOOTER = "The full report is the HTML file. /polquad report gives it again."
PRIVATE_CARD_FOOTER = "The full report is the HTML file. Add now or all for other periods."
POSITIONS_HIDDEN = (
    "Not shown. Positions are hidden here, and so few posts could be traced to their authors."
)

TITLES = {
    Timespan.WEEK: "Weekly bias report",
    Timespan.WEEK_SO_FAR: "Bias report, this week so far",
    Timespan.EVERYTHING: "Bias report, everything stored",
    Timespan.RANGE: "Bias report",
}
_BUSY_HOURS = 3
_VERDICTS = {
    Timespan.WEEK: "This week was {outlook} than the week before.",
    Timespan.WEEK_SO_FAR: "So far this week is {outlook} than the same days of last week.",
    Timespan.RANGE: "These days were {outlook} than {days}.",
}
_ACTS = {
    Act.DELETE: "deletion",
    Act.TIME_OUT: "timeout",
    Act.WARN: "warning",
    Act.BAN: "ban",
    Act.LIFT_TIME_OUT: "lifted timeout",
    Act.LIFT_BAN: "lifted ban",
    Act.COOL_DOWN: "cool-down notice",
    Act.SLOW_MODE: "slow mode",
}
_KINDS = {"discord": "Discord server", "slack": "Slack workspace", FILE_PLATFORM: "Scanned file"}


def number(value: int) -> str:
    return f"{value:,}"


def compact(value: int) -> str:
    """In four characters or fewer."""
    for size, suffix in ((1, ""), (10**3, "k"), (10**6, "M"), (10**9, "B")):
        if (scaled := value / size) < 999.5:
            return f"{scaled:.{1 if suffix and scaled < 9.95 else 0}f}{suffix}"
    return number(value)


def percent(share: float) -> str:
    """Never rounds to none or all."""
    whole = round(100 * share)
    return f"{min(99, max(1, whole)) if 0 < share < 1 else whole}%"


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 2 * 3600:
        return counted(round(seconds / 60), "minute")
    if seconds < 3 * 86400:
        return counted(round(seconds / 3600), "hour")
    return counted(round(seconds / 86400), "day")


def short_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def days(first: date, last: date) -> str:
    end = f"{last.day} {last:%B} {last.year}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{days(first, first)} to {end}"
    return (
        f"{first.day} to {end}" if first.month == last.month else f"{first.day} {first:%B} to {end}"
    )


def tame(name: str) -> str:
    """One short line, without the characters that hide or reorder the text around them."""
    line = " ".join(name.split())
    kept = "".join(c for c in line if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return kept if len(kept) <= _LONGEST_NAME else kept[: _LONGEST_NAME - 1] + "…"


def community_name(community: Community, among: Sequence[Report]) -> str:
    namesakes = sum(other.community.short_id == community.short_id for other in among)
    name = community.id if namesakes > 1 else community.short_id
    if community.is_file and DIRECT_EXPORT.match(name):
        suffix = community.id.removeprefix(community.short_id)
        name = "of direct messages" + suffix.replace("-", " ")
    return f"{_KINDS.get(community.platform, community.platform)} {tame(name)}"


def channel_name(channel: ChannelFigures, community: Community) -> str:
    if channel.name == DIRECT_CONVERSATION:
        return DIRECT_CONVERSATION
    name = tame(channel.id if community.is_file else channel.name or "")
    # Slack names a group conversation after its members.
    if name.startswith("mpdm-"):
        return "A group conversation"
    if name:
        return f"#{name.removeprefix('#')}"
    return "No channel named" if community.is_file else f"Channel {tame(channel.id)}"


def dates(report: Report) -> str:
    return days(*report.days) if report.days else "No messages yet"


def history(report: Report) -> str:
    if report.period.span is Timespan.EVERYTHING:
        return "so far"
    return f"in the last {WEEKS_OF_HISTORY} weeks"


def headline(report: Report) -> str:
    messages = report.messages
    if not messages.seen:
        return "No messages were seen."
    if messages.flagged:
        verb = "was" if messages.flagged == 1 else "were"
        return f"{number(messages.flagged)} of {counted(messages.seen, 'message')} {verb} flagged."
    if messages.failed or messages.waiting or messages.shed:
        return f"No flags so far in {counted(messages.seen, 'message')}."
    return f"Nothing was flagged in {counted(messages.seen, 'message')}."


def caveat(report: Report) -> str | None:
    """Says when a low count may not mean a quiet week, and what a backlog has cost."""
    sentences = [_missing_flags(report)]
    if report.is_scan_unfinished:
        sentences.append(
            "The last scan of this file has not reached its end, so this may cover only a part. "
            "If it has stopped, scan the file again to go on."
        )
    if deferred := report.rewrites.deferred:
        sentences.append(f"A backlog left {counted(deferred, 'rewrite')} to be made on request.")
    if expired := report.expired_requests:
        sentences.append(f"{counted(expired, '/neutralize request')} expired unanswered.")
    return " ".join(filter(None, sentences)) or None


def _missing_flags(report: Report) -> str | None:
    messages = report.messages
    if not messages.seen and not report.community.is_file:
        hint = "If members did post, /polquad status shows what stops the bot from reading."
        if report.period.span is Timespan.WEEK and not report.weeks:
            return f"If the bot is new here, /polquad report now shows this week so far. {hint}"
        return hint
    gaps = [
        f"{counted(count, 'message')} {what}"
        for count, what in (
            (messages.failed, "could not be scored"),
            (messages.shed, "shed unscored under a backlog"),
            (messages.waiting, "still to be scored"),
        )
        if count
    ]
    if len(gaps) > 1:
        gaps = [f"{gaps[0]}, with {' and '.join(gaps[1:])}"]
    return f"{gaps[0]}. Flags may be missing." if gaps else None


def opening(report: Report) -> list[str]:
    """The report's first sentences. The very first says whether things were better."""
    before, messages = report.before, report.messages
    if not messages.seen or report.period.span is Timespan.EVERYTHING:
        return [headline(report)]
    if before is None or before.outlook is None:
        return ["It is too early to say whether things are better.", headline(report)]
    earlier = days(before.period.first, before.period.last)
    return [
        _VERDICTS[report.period.span].format(outlook=before.outlook, days=earlier),
        headline(report),
        f"That is {messages.flags_per_thousand:.1f} flags per 1,000 messages, against "
        f"{before.messages.flags_per_thousand:.1f} before ({number(before.messages.flagged)} of "
        f"{number(before.messages.seen)}).",
        *["The settings for what is flagged changed meanwhile, which also moves the rate."]
        * before.is_yardstick_changed,
    ]


def agreement(figures: ReasonFigures) -> str | None:
    decided = figures.confirmed + figures.dismissed
    return f"{number(figures.confirmed)} of {number(decided)}" if decided else None


def reason_line(figures: ReasonFigures, report: Report) -> str:
    wait, agreed = figures.median_seconds_to_decide, agreement(figures)
    return "".join(
        (
            f"{figures.reason.rule.wording.counted_as}: {number(figures.cases)}",
            f" (before: {number(figures.cases_before)})" if report.before else "",
            f"; confirmed {agreed}" if agreed else "",
            "" if wait is None else f", typically in {duration(wait)}",
        )
    )


def settings_to_try(report: Report) -> list[str]:
    """For each reason that moderators mostly dismissed, where a setting could help."""
    disputed = (figures for figures in report.by_reason if figures.is_disputed)
    return [
        f"{figures.reason.rule.wording.counted_as} were mostly dismissed. {remedy}"
        for figures in disputed
        if (remedy := _remedy(figures, report))
    ]


def _remedy(figures: ReasonFigures, report: Report) -> str | None:
    reason = figures.reason
    # A false alarm about somebody at risk costs little beside a missed one.
    if reason in NO_OFFENCE:
        return None
    choices = choices_for(reason)
    quieter = choices[choices.index(figures.sensitivity) + 1 :] if choices else ()
    if reason is Reason.PARTISAN and (report.advice.change or not quieter):
        higher = max(
            report.threshold + 0.5, report.advice.change.threshold if report.advice.change else 0
        )
        return f"Try a higher threshold: /polquad preview {higher:g} shows what it would do."
    if quieter:
        command = f"/polquad preview {reason.rule.wording.listed_as} {quieter[0]}"
        return f"Try setting their sensitivity to {quieter[0]}: {command} shows what it would do."
    if reason is Reason.PHRASE:
        return "Try a shorter list of phrases to watch."
    if reason in MARKED and not choices:
        return "If one harmless phrase is behind them, add it to the phrases to allow."
    return None


def conduct_rows(report: Report) -> list[tuple[str, str, str | None]]:
    """A label, the period's figure, and that of the days before if there are any."""
    now, before = _conduct(report.conduct), report.before and _conduct(report.before.conduct)
    return [
        (label, value or "None", before[label] or "None" if before else None)
        for label, value in now.items()
        if value or (before and before[label]) or label == "Incidents"
    ]


def _conduct(figures: Conduct) -> dict[str, str]:
    wait, edits = figures.median_seconds_to_decide, figures.edits_after_suggestions
    busiest = figures.hours.most_common(_BUSY_HOURS)
    return {
        "Incidents": number(figures.incidents) * bool(figures.incidents),
        "Busy hours": ", ".join(f"{hour:02}:00 ({number(flags)})" for hour, flags in busiest),
        "Median time to decide": "" if wait is None else duration(wait),
        "Actions taken": ", ".join(
            counted(n, _ACTS[act]) for act, n in figures.actions.most_common()
        ),
        "Suggestions followed by an edit": f"{number(edits)} of {number(figures.suggestions)}"
        * bool(figures.suggestions),
    }


def rewrites(report: Report) -> str | None:
    figures = report.rewrites
    sentences = []
    if figures.made:
        sentences.append(
            f"{counted(figures.made, 'rewrite')} took the average heat from "
            f"{figures.before:.1f} to {figures.after:.1f}, by the bot's own scorer."
        )
    if figures.failed:
        sentences.append(f"{counted(figures.failed, 'rewrite')} failed.")
    return " ".join(sentences) or None


def finding(comparison: Comparison) -> str:
    first, second = comparison.first, comparison.second
    one, other = first.name.lower(), second.name.lower()
    if comparison.finding is Finding.TOO_FEW:
        return (
            f"Too few decisions to compare {one} and {other}: {number(first.rate.n)} and "
            f"{number(second.rate.n)}, where each side needs {analysis.DECISIONS_FOR_A_SIDE}."
        )
    rates = (
        f"moderators confirmed {percent(first.rate.value or 0)} of {one} flags "
        f"and {percent(second.rate.value or 0)} of {other} flags"
    )
    if comparison.finding is Finding.GAP:
        return f"Worth a look: {rates}, a gap that chance is unlikely to explain."
    return f"No clear gap: {rates}."


def advice(report: Report) -> str:
    decisions, change = report.advice.decisions, report.advice.change
    if report.advice.is_premature:
        return (
            f"A suggestion needs {analysis.DECISIONS_FOR_ADVICE} decisions, and there "
            f"{'is' if decisions == 1 else 'are'} {decisions or 'none'} so far."
        )
    if change is None:
        return f"Keep {report.threshold:g}. No step up or down clearly fits the decisions better."
    if change.threshold > report.threshold:
        return (
            f"Consider raising it from {report.threshold:g} to {change.threshold:g}. That would "
            f"have spared {counted(change.dismissed, 'dismissed flag')} and lost "
            f"{counted(change.confirmed, 'confirmed flag')}."
        )
    return (
        f"Consider lowering it from {report.threshold:g} to {change.threshold:g}. That would have "
        f"caught {counted(change.confirmed, 'confirmed post')} and "
        f"{counted(change.dismissed, 'dismissed post')}, and others that nobody has reviewed."
    )


def cost(*costs: ModelCost) -> str:
    calls = sum(each.calls for each in costs)
    unpriced = sum(each.unpriced_calls for each in costs)
    usd = dollars(sum(each.usd for each in costs))
    if not calls:
        return "No model calls"
    if unpriced == calls:
        return "No known price"
    return f"{usd}, plus {counted(unpriced, 'call')} of unknown price" if unpriced else usd
