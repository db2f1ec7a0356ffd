"""The one place that decides whether a post is flagged, and why. Every way in calls `assess`."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from core.chat.policy import Policy
from core.compass import Score
from core.models import Glance
from core.scoring.reasons import URGENT, Reason, in_order, reasons_in
from core.scoring.trained_calculator import TrainedCalculator
from core.scoring.verdict import Verdict
from core.text import phrases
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
    # Whether moderators have said "Don't flag this again" of this text.
    was_allowed: Callable[[str], Awaitable[bool]] | None = None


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
    def look(before: str | None = None) -> tuple[str, str | None, Glance]:
        words, watched = _under_own_rules(text, policy)
        return words, watched, calculator.glance(words, before)

    words, watched, glance = await in_thread(_READERS, look)

    # 2. What went before, if the post cannot be judged alone.
    before = context.reply_to
    if glance.needs_context:
        before = await context.before() if context.before else before
        *_, glance = await in_thread(_READERS, look, before)

    # 3. The language model, where the mode calls for it.
    score, awaits_model = glance.score, calculator.needs_model(glance)
    if awaits_model and meter:
        score = await calculator.score(words, meter, reply_to=before, near=[policy.threshold])
        awaits_model = False

    # 4. The reasons. Nothing hides a threat: the same words may be meant next time.
    verdict = _verdict(score, watched, policy)
    may_be_allowed = verdict.reasons and not verdict.has(URGENT)
    if may_be_allowed and context.was_allowed and await context.was_allowed(text):
        verdict = Verdict(score)
    return replace(
        verdict,
        awaits_model=awaits_model,
        is_ordinary_chat=not (verdict.reasons or glance.may_matter),
        is_surely_political=glance.is_surely_political,
    )


def without_a_score(text: str, policy: Policy) -> Verdict:
    """For when `assess` has failed. What a model refuses to read may be the worst post of all."""
    return _verdict(None, _under_own_rules(text, policy)[1], policy)


def _under_own_rules(text: str, policy: Policy) -> tuple[str, str | None]:
    """The text without its allowed phrases, and the first watched phrase in what is left."""
    words = phrases.without(text, policy.allowed_phrases)
    return words, phrases.first_in(words, policy.watched_phrases)


def _verdict(score: Score | None, watched: str | None, policy: Policy) -> Verdict:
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
        verdict = await assess(text, Context(reply_to), self.policy, self.calculator, meter)
        assert verdict.score
        return verdict.score
