"""The JSON forms of results."""

from dataclasses import asdict
from functools import partial

from core.compass import Score
from core.result import Neutralization
from core.usage import Usage

Record = dict[str, object]


def score_record(score: Score | None, *, hide_position: bool = False) -> Record:
    if score is None:
        return dict.fromkeys(("x", "y", "magnitude", "label", "abusive", "threat"))
    if hide_position:
        return score_record(score) | dict.fromkeys(("x", "y", "label"))
    return {
        "x": score.position.x,
        "y": score.position.y,
        "magnitude": score.magnitude,
        "label": score.position.label,
        "abusive": score.abusive,
        "threat": score.threat,
    }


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


def usage_record(usage: Usage) -> Record:
    return asdict(usage)
