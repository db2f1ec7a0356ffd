"""What `polquad scan` prints: JSON for every row, or the flags and failures for a reader."""

from collections import Counter
from collections.abc import Iterator

from adapters.exports import Row
from bot import wording
from bot.cli.results import case_rewrite_lines, verdict_record
from bot.scanning.scan import ScanLine
from bot.scanning.trial import Trial
from bot.terminal import complain, labelled, one_line, remark, write, write_json
from core.scoring.reasons import Reasons
from storage.tables import Outcome

_EXCERPT_CHARACTERS = 90


class ScanReport:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._outcomes: Counter[Outcome] = Counter()
        self._trial = Trial()
        self._rewrites = 0
        self._failed_rewrites = 0
        self._was_cut_short = self._is_retryable = False

    @property
    def has_failures(self) -> bool:
        return bool(self._outcomes[Outcome.FAILED] or self._failed_rewrites)

    def add(self, line: ScanLine) -> None:
        self._outcomes[line.outcome] += 1
        self._trial.add(line)
        self._is_retryable |= bool(line.failure) and isinstance(line.row, Row)
        rewrite = line.case.rewrite if line.case else None
        self._rewrites += rewrite is not None
        self._failed_rewrites += bool(line.case and line.failure)
        if self._as_json:
            write_json(
                {
                    "id": line.row.id,
                    "outcome": line.outcome,
                    **verdict_record(line.verdict),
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
        if self._is_retryable:
            lines.append("Run the same command again to retry what failed.")
        for line in (*lines, *(() if self._as_json else _trial_lines(self._trial))):
            (remark if self._as_json else write)(line)
        for caveat in self._trial.caveats():
            remark(caveat)


def _trial_lines(trial: Trial) -> Iterator[str]:
    if len(trial.worst) > 1:
        yield from ("", "The worst posts:")
        for row, verdict, score in trial.worst:
            heading = f"message {row.id}{_origin(row)}{_tags(verdict.reasons)}"
            yield f"{wording.magnitude(score):>6}  {one_line(heading)}"
            yield " " * 8 + one_line(wording.passage(row.text, verdict.causes, _EXCERPT_CHARACTERS))
    if trial.days:
        yield from ("", f"Cards a day, over {wording.counted(trial.days, 'day')}:")
        for preset, flags, cards in trial.by_preset():
            name = f"{preset.name} ({preset.value:g})"
            made = f"{wording.counted(cards, 'card')} from {wording.counted(flags, 'flag')}"
            yield f"  {name:<13}{cards / trial.days:6.1f}  ({made})"


def _origin(row: Row) -> str:
    return f" by {row.author}" * bool(row.author) + f" in {row.channel}" * bool(row.channel)


def _flag_lines(line: ScanLine) -> list[str]:
    row = line.row
    assert isinstance(row, Row) and line.verdict and line.verdict.score
    return [
        one_line(f"Flagged: message {row.id}{_origin(row)}"),
        *([labelled("Before", line.verdict.lead_up)] if line.verdict.lead_up else ()),
        labelled("Post", row.text),
        labelled("Score", wording.reading(line.verdict.score) + _tags(line.verdict.reasons)),
        *(labelled("Why", why) for why in [wording.why_flagged(line.verdict, row.text)] if why),
        *(case_rewrite_lines(line.case) if line.case else ()),
    ]


def _tags(reasons: Reasons) -> str:
    return "".join(f"; {tag}" for tag in wording.tags(reasons))
