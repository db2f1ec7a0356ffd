"""What `polquad scan` prints: JSON for every row, or the flags and failures for a reader."""

from collections import Counter

from adapters.exports import Row
from bot import wording
from bot.app.scan import ScanLine
from bot.cli.results import case_rewrite_lines, score_record
from bot.terminal import complain, labelled, one_line, remark, write, write_json
from core.compass import Score
from storage.tables import Outcome


class ScanReport:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._outcomes: Counter[Outcome] = Counter()
        self._rewrites = 0
        self._failed_rewrites = 0
        self._was_cut_short = False

    @property
    def has_failures(self) -> bool:
        return bool(self._outcomes[Outcome.FAILED] or self._failed_rewrites)

    def add(self, line: ScanLine) -> None:
        self._outcomes[line.outcome] += 1
        rewrite = line.case.rewrite if line.case else None
        self._rewrites += rewrite is not None
        self._failed_rewrites += bool(line.case and line.failure)
        if self._as_json:
            write_json(
                {
                    "id": line.row.id,
                    "outcome": line.outcome,
                    **score_record(line.score),
                    "rewrite": rewrite,
                    "error": line.failure,
                }
            )
        elif line.outcome is Outcome.FLAGGED:
            write(*_flag_lines(line), "")
        if line.outage:
            self._was_cut_short = True
            complain(
                f"Stopped at message {line.row.id}. {line.outage} "
                "Run the same command again to resume."
            )
        elif line.failure:
            complain(f"message {line.row.id}: {line.failure}")

    def summarise(self) -> None:
        if self._was_cut_short:
            return
        counts = self._outcomes
        total = counts.total()
        lines = [
            f"{total:,} message{'' if total == 1 else 's'}: {counts[Outcome.FLAGGED]:,} flagged "
            f"({self._rewrites:,} rewritten), {counts[Outcome.SCORED]:,} under the threshold, "
            f"{counts[Outcome.SCREENED]:,} screened out, {counts[Outcome.SKIPPED]:,} skipped, "
            f"{counts[Outcome.FAILED]:,} failed."
        ]
        if self._failed_rewrites:
            lines.append(f"Failed rewrites: {self._failed_rewrites:,}.")
        if self.has_failures:
            lines.append("Run the same command again to retry what failed.")
        for line in lines:
            (remark if self._as_json else write)(line)


def _flag_lines(line: ScanLine) -> list[str]:
    row = line.row
    assert isinstance(row, Row) and line.score
    origin = f" by {row.author}" * bool(row.author) + f" in {row.channel}" * bool(row.channel)
    return [
        one_line(f"Flagged: message {row.id}{origin}"),
        labelled("Post", row.text),
        labelled("Score", wording.reading(line.score) + _abuse_in(line.score)),
        *(case_rewrite_lines(line.case) if line.case else ()),
    ]


def _abuse_in(score: Score) -> str:
    return "; a threat" if score.threat else "; abusive" if score.abusive else ""
