"""What a scan says about installing the bot: its worst posts, and the cards it would have made."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from adapters.exports import Row
from bot import wording
from bot.features.settings.fields import PRESETS, Preset
from bot.scanning.scan import ScanLine
from core.chat.incidents import Flag, count_cards
from core.chat.policy import Policy
from core.compass import Score
from core.scoring.reasons import OWN_CARD, gravity, is_flagged
from core.scoring.verdict import Verdict

WORST_LISTED = 10


class Trial:
    def __init__(self) -> None:
        self.worst: list[tuple[Row, Verdict, Score]] = []
        self.bad_dates = 0
        self.first_bad_date: str | None = None
        self._rows = self._rows_with_text = self._erased = self._closed = 0
        self._span: tuple[datetime, datetime] | None = None
        # By channel, the dated posts that the strictest preset flags.
        self._flags: defaultdict[str, list[tuple[Flag, Verdict]]] = defaultdict(list)

    def add(self, line: ScanLine) -> None:
        row, verdict = line.row, line.verdict
        score = verdict.score if verdict else None
        if not isinstance(row, Row):
            return
        self._rows += not row.is_notice
        self._rows_with_text += bool(row.text) and not row.is_notice
        self._erased += line.is_gone and not verdict
        self._closed += line.is_gone and bool(verdict)
        self.bad_dates += row.bad_date_at is not None
        self.first_bad_date = self.first_bad_date or row.bad_date_at
        if verdict and score and verdict.reasons:
            self.worst = heapq.nlargest(
                WORST_LISTED,
                [*self.worst, (row, verdict, score)],
                key=lambda post: (gravity(post[1].reasons), post[2].magnitude),
            )
        if row.sent_at:
            times = (*(self._span or ()), row.sent_at)
            self._span = min(times), max(times)
            if verdict and _is_flagged_at(verdict, min(preset.value for preset in PRESETS)):
                flag = Flag(row.sent_at, row.author, verdict.has(OWN_CARD))
                self._flags[row.channel].append((flag, verdict))

    @property
    def is_all_blank(self) -> bool:
        return self._rows > 0 and not self._rows_with_text

    @property
    def days(self) -> int:
        """That the dated posts span, a part of one counting whole. 0 when there are none."""
        return (self._span[1] - self._span[0]) // timedelta(days=1) + 1 if self._span else 0

    def by_preset(self) -> Iterator[tuple[Preset, int, int]]:
        """The flags and the cards among the dated posts. An argument makes one card."""
        for preset in PRESETS:
            channels = [
                [flag for flag, verdict in posts if _is_flagged_at(verdict, preset.value)]
                for posts in self._flags.values()
            ]
            yield preset, sum(map(len, channels)), sum(count_cards(it, Policy()) for it in channels)

    def caveats(self, *, in_terminal: bool = True) -> Iterator[str]:
        if self.bad_dates:
            yield (
                f"{wording.counted(self.bad_dates, 'date')} could not be read, the first at "
                f"{self.first_bad_date}. Such a post counts as today's. Write dates as 2025-01-31."
            )
        if self._erased:
            yield f"Skipped {wording.counted(self._erased, 'post')} of members who were erased."
        if self._closed:
            yield (
                f"No case or rewrite was made for {wording.counted(self._closed, 'post')} whose "
                "case has expired. To start afresh, remove this file's data "
                + ("with `polquad erase`." if in_terminal else "below.")
            )
        if self.is_all_blank:
            yield (
                "Every message is blank. A Discord export made with a bot that lacks the Message "
                "Content Intent has no text: turn that on and export again."
                + " For a table, name the text's column with --column."
                * in_terminal
            )


def _is_flagged_at(verdict: Verdict, threshold: float) -> bool:
    score = verdict.score
    return score is not None and (verdict.is_always_flagged or is_flagged(score, threshold))
