"""The judge, and the lone editors that the simpler strategies put in its place."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core import prompts
from core.models import Prompt
from core.result import Attempt, Opinion

# Shorter words are mostly grammar, which any rewrite needs.
_CONTENT_WORD = re.compile(r"[^\W\d_]{5,}")


def rewrite_prompt(
    role: str, post: str, opinions: Sequence[Opinion], failed: Sequence[Attempt], target: float
) -> Prompt:
    """Ask for a rewrite, showing every failed attempt and what was wrong with it."""
    # What an unfaithful attempt added most often came from the opinions.
    heard = () if any(attempt.faults for attempt in failed) else opinions
    parts = [(opinion.quadrant.value, opinion.text) for opinion in heard]
    for attempt in failed:
        parts += [("rejected", attempt.text), ("reason", _reason(attempt, target))]
    # The post comes last, because a small model copies whatever it has just read.
    prompt = prompts.template(role).fill_in_order([*parts, ("post", post)])
    others = " ".join([opinion.text for opinion in opinions] + [attempt.text for attempt in failed])
    return replace(
        prompt,
        source_words=frozenset(_CONTENT_WORD.findall(post)),
        stale_words=_content_words(others) - _content_words(post),
        stale_openers=frozenset(attempt.text.partition(" ")[0] for attempt in failed),
    )


def _content_words(text: str) -> frozenset[str]:
    return frozenset(_CONTENT_WORD.findall(text.lower()))


def _reason(attempt: Attempt, target: float) -> str:
    if attempt.faults:
        return " ".join(attempt.faults)
    wording: str = prompts.read("feedback")["too_strong"]
    return wording.format(magnitude=attempt.score.magnitude, target=target)
