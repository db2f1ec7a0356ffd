"""The judge, and the lone editors that the simpler strategies put in its place."""

from collections.abc import Sequence

from core import prompts
from core.models import Prompt
from core.result import Attempt, Opinion


def rewrite_prompt(
    role: str, post: str, opinions: Sequence[Opinion], failed: Sequence[Attempt], target: float
) -> Prompt:
    """Ask for a rewrite, showing every failed attempt and what was wrong with it."""
    parts = [(opinion.quadrant.value, opinion.text) for opinion in opinions]
    for attempt in failed:
        parts += [("rejected", attempt.text), ("reason", _reason(attempt, target))]
    # The post comes last, because a small model copies whatever it has just read.
    return prompts.template(role).fill_in_order([*parts, ("post", post)])


def _reason(attempt: Attempt, target: float) -> str:
    if attempt.faults:
        return " ".join(attempt.faults)
    wording: str = prompts.read("feedback")["too_strong"]
    return wording.format(magnitude=attempt.score.magnitude, target=target)
