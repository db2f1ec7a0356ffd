"""The one place that decides whether a post is flagged, and why. Every way in calls `assess`."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.chat.policy import Policy
from core.compass import Score
from core.models import Glance
from core.scoring.reasons import (
    BY_SCORE,
    URGENT,
    Reason,
    in_order,
    is_marked_as,
    marks_of,
    reasons_in,
)
from core.scoring.sensitivity import turned_off
from core.scoring.trained_calculator import TrainedCalculator
from core.scoring.verdict import Verdict
from core.text import phrases
from core.text.cleaning import clean
from core.text.locating import as_written
from core.usage import Meter

# A reading takes one core. A flood gets two, and keeps no other thread's work waiting.
_READERS = ThreadPoolExecutor(2, thread_name_prefix="reader")


@dataclass(frozen=True)
class Context:
    """What lies around a post. A look-up is made only when its answer can change the verdict."""

    # The post that it answers, if that is in hand.
    reply_to: str | None = None
    # The post that it answers, and those just before it.
    before: Callable[[], Awaitable[str | None]] | None = None
    # Its author's own posts in the last few minutes, oldest first.
    lead_up: str | None = None
    # Whether moderators have said "Don't flag this again" of this text.
    was_allowed: Callable[[str], Awaitable[bool]] | None = None
    has_time_for_an_opinion: bool = True


async def assess(
    text: str,
    context: Context,
    policy: Policy,
    calculator: TrainedCalculator,
    meter: Meter | None = None,
) -> Verdict:
    """Without a `meter` no language model is asked, and the verdict may await one."""
    in_thread = asyncio.get_running_loop().run_in_executor

    # 1. The community's own phrases, and the encoder. Nearly every message ends here.
    look = await in_thread(_READERS, _look, text, context.reply_to, context, policy, calculator)

    # 2. What went before, if the post cannot be judged alone.
    before = context.reply_to
    if look.glance.needs_context and context.before and not look.glance.score.marks:
        before = await context.before() or before
        look = await in_thread(_READERS, _look, text, before, context, policy, calculator)

    # 3. The language model, where the mode calls for it or the encoder is in doubt.
    glance, score = look.glance, look.glance.score
    needs_model = calculator.needs_model(glance)
    is_in_doubt = context.has_time_for_an_opinion and calculator.wants_opinion(text, glance)
    if meter and needs_model:
        score = await calculator.score(look.words, meter, reply_to=before, near=[policy.threshold])
        score = score.marked(score.marks | glance.score.marks) if look.lead_up else score
    elif meter and is_in_doubt:
        score = await calculator.second_opinion(look.words, before, meter)

    # 4. The reasons. Nothing hides a threat: the same words may be meant next time.
    verdict = _verdict(score, look.watched, policy)
    may_be_allowed = verdict.reasons and not verdict.has(URGENT)
    if may_be_allowed and context.was_allowed and await context.was_allowed(text):
        verdict = Verdict(score)
    if verdict.has(BY_SCORE):
        causes = await in_thread(_READERS, as_written, text, clean(look.words), glance.causes)
        verdict = replace(verdict, causes=causes, lead_up=look.lead_up)
    return replace(
        verdict,
        awaits_model=not meter and (needs_model or is_in_doubt),
        is_only_in_doubt=is_in_doubt and not needs_model,
        is_ordinary_chat=not (verdict.reasons or glance.may_matter),
    )


class _Look(NamedTuple):
    # The post without its allowed phrases.
    words: str
    watched: str | None
    glance: Glance
    lead_up: str | None = None


def _look(
    text: str, before: str | None, context: Context, policy: Policy, calculator: TrainedCalculator
) -> _Look:
    words, watched = _under_own_rules(text, policy)
    glance = calculator.glance(words, before)
    if context.lead_up and not is_marked_as(glance.score, URGENT):
        earlier = phrases.without(context.lead_up, policy.allowed_phrases)
        # Those that the earlier posts have without this one are on their own cards.
        together = calculator.dangers_together(earlier, words)
        if new := together.difference(glance.score.marks, marks_of(turned_off(policy))):
            score = glance.score.marked(glance.score.marks | new)
            return _Look(words, watched, replace(glance, score=score), context.lead_up)
    return _Look(words, watched, glance)


def without_a_score(text: str, policy: Policy) -> Verdict:
    """For when `assess` has failed. What a model refuses to read may be the worst post of all."""
    return _verdict(None, _under_own_rules(text, policy)[1], policy)


def _under_own_rules(text: str, policy: Policy) -> tuple[str, str | None]:
    """The text without its allowed phrases, and the first watched phrase in what is left."""
    words = phrases.without(text, policy.allowed_phrases)
    return words, phrases.first_in(words, policy.watched_phrases)


def _verdict(score: Score | None, watched: str | None, policy: Policy) -> Verdict:
    if score and score.marks:
        score = score.marked(score.marks.difference(marks_of(turned_off(policy))))
    reasons = reasons_in(score, policy.threshold) if score else (Reason.UNSCORED,)
    return Verdict(score, in_order([*reasons, *[Reason.PHRASE] * bool(watched)]), watched)


@dataclass(frozen=True)
class Assessor:
    """A `TextScorer` for the rewriting loop, so that a rewrite is judged as a post would be."""

    policy: Policy
    calculator: TrainedCalculator

    @property
    def version(self) -> str:
        return self.calculator.version

    async def score(self, text: str, meter: Meter, *, reply_to: str | None = None) -> Score:
        verdict = await assess(
            text,
            Context(reply_to, has_time_for_an_opinion=False),
            self.policy,
            self.calculator,
            meter,
        )
        assert verdict.score
        return verdict.score
