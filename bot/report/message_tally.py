"""Adds up the daily counts by week and by channel."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from bot.report.figures import ChannelFigures, Messages, Week
from bot.report.period import WEEK, WEEKS_OF_HISTORY, Period, Span, monday_of
from storage.reporting import Count
from storage.tables import Outcome


class MessageTally:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._days: set[date] = set()
        self._weeks: defaultdict[date, Counter[Outcome]] = defaultdict(Counter)
        self._channels: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)

    def add(self, counts: Iterable[Count]) -> None:
        for day, channel_id, outcome, messages in counts:
            self._weeks[monday_of(day)][outcome] += messages
            if day in self._period:
                self._days.add(day)
                self._channels[channel_id][outcome] += messages

    def active_days(self) -> tuple[date, date] | None:
        return (min(self._days), max(self._days)) if self._days else None

    def total(self) -> Messages:
        return Messages(sum(self._channels.values(), Counter[Outcome]()))

    def weeks(self) -> tuple[Week, ...]:
        """From the first week with a message. A gap after that is shown as one."""
        if not self._weeks:
            return ()
        last = max(self._weeks) if self._period.span is Span.EVERYTHING else self._period.first
        length = min(WEEKS_OF_HISTORY, (last - min(self._weeks)) // WEEK + 1)
        mondays = (last - back * WEEK for back in reversed(range(length)))
        return tuple(Week(day, Messages(self._weeks.get(day, Counter()))) for day in mondays)

    def channels(self, names: Mapping[str, str]) -> tuple[ChannelFigures, ...]:
        channels = (
            ChannelFigures(channel_id, names.get(channel_id), Messages(outcomes))
            for channel_id, outcomes in self._channels.items()
        )
        return tuple(sorted(channels, key=lambda c: (-c.messages.flagged, -c.messages.seen, c.id)))
