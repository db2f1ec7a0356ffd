"""Scores, rewrites and cases as the commands print them, in JSON and for a reader."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from bot import wording
from bot.terminal import labelled
from core.chat.policy import Policy
from core.compass import Score
from core.rewriting.result import Neutralization
from core.scoring.reasons import NEVER_REWRITTEN, NO_OFFENCE, is_marked_as, marks_of
from core.scoring.verdict import Verdict

if TYPE_CHECKING:
    from storage.tables import Case

Record = dict[str, object]


def score_record(score: Score | None, *, hide_position: bool = False) -> Record:
    if score is None:
        return dict.fromkeys(("x", "y", "magnitude", "label", "political", "abusive", "threat"))
    if hide_position and score.political is not False:
        return score_record(score) | dict.fromkeys(("x", "y", "label"))
    return {
        "x": score.position.x,
        "y": score.position.y,
        "magnitude": score.magnitude,
        "label": score.label,
        "political": score.political,
        "abusive": score.abusive,
        "threat": score.threat,
    }


def verdict_record(verdict: Verdict | None, *, hide_position: bool = False) -> Record:
    score, reasons = (verdict.score, verdict.reasons) if verdict else (None, ())
    shown = score.marked(marks_of(reasons)) if score else None
    return {**score_record(shown, hide_position=hide_position), "reasons": reasons}


def rewrite_record(result: Neutralization | None, *, hide_position: bool = False) -> Record:
    figures = partial(score_record, hide_position=hide_position)
    best = result.best if result else None
    attempts = result.attempts if result else ()
    return {
        "rewrite": best.text if best else None,
        "rewritten": figures(best.score) if best else None,
        "converged": result.converged if result else None,
        "iterations": len(attempts),
        "opinions": [asdict(opinion) for opinion in result.opinions] if result else [],
        "attempts": [
            {"text": attempt.text, **figures(attempt.score), "faults": attempt.faults}
            for attempt in attempts
        ],
    }


def rewrite_lines(result: Neutralization, *, hide_position: bool = False) -> list[str]:
    conclusion = labelled("Result", wording.conclusion(result))
    if is_marked_as(result.original, NO_OFFENCE):
        return [conclusion, labelled("Help", Policy().helpline_link)]
    if result.best is None:
        return [conclusion]
    after = labelled("After", wording.reading(result.best.score, hide_position=hide_position))
    return [labelled("Rewrite", result.best.text), after, conclusion]


def case_rewrite_lines(case: "Case", *, hide_position: bool = False) -> list[str]:
    if case.result:
        return rewrite_lines(case.result, hide_position=hide_position)
    if case.rewrite_failure and case.is_scored:
        return [labelled("Result", f"The rewrite failed. {case.rewrite_failure}")]
    if case.has(NEVER_REWRITTEN):
        return [labelled("Result", case.reasons[0].rule.wording.no_rewrite)]
    return [labelled("Result", "Not rewritten yet.")] if case.needs_rewrite else []
