"""The loop that every strategy shares: rewrite, rescore, and keep the best faithful attempt."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Score
from core.errors import BadReplyError
from core.models import Steering, Writer
from core.rewriting import prompts
from core.rewriting.faithfulness import loses_a_claim
from core.rewriting.judge import Rejected, is_no_point, may_be_pointless, rewrite_prompt
from core.rewriting.opinion_agent import gather_opinions
from core.rewriting.references import MarkedPost
from core.rewriting.result import Attempt, Conclusion, Edit, Neutralization, Opinion
from core.rewriting.strategies import Strategy
from core.scoring.calculator import TextScorer
from core.scoring.reasons import NEVER_REWRITTEN, is_flagged, is_marked_as
from core.text.cleaning import clean
from core.text.loaded_words import Causes
from core.usage import Meter

# Less than this is one insult swapped for another.
_LEAST_GAIN_IF_FLAGGED = 1.0


@dataclass(frozen=True)
class Limits:
    # The paper's τ: text at or under this magnitude is neutral.
    tau: float = 1.0
    # The paper's K.
    max_rewrites: int = 3
    threshold: float = DEFAULT_THRESHOLD
    # Stop at a faithful attempt that has halved the magnitude and would not be flagged.
    stop_when_halved: bool = True


class Stage(StrEnum):
    OPINIONS = "opinions"
    REWRITING = "rewriting"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    original: Score
    # Counts from 1; 0 before the first rewrite.
    attempt: int = 0


@dataclass(frozen=True)
class Retry:
    """A member's wish for another rewrite than the one that they were shown."""

    edit: Edit
    shown: Attempt


OnProgress = Callable[[Progress], Awaitable[None]]


class FaultFinder(Protocol):
    async def faults(self, original: str, rewrite: str, meter: Meter) -> tuple[str, ...]: ...


class Neutralizer:
    def __init__(
        self,
        calculator: TextScorer,
        writer: Writer,
        faithfulness: FaultFinder,
        limits: Limits,
        steering: Steering = Steering.OFF,
        causes: Causes = lambda _: [],
    ) -> None:
        self._calculator = calculator
        self._writer = writer
        self._faithfulness = faithfulness
        self._limits = limits
        self._steering = steering
        self._causes = causes

    def without_a_rewrite(self, original: Score) -> Neutralization | None:
        """The outcome for a post that gets no rewrite, and so needs no model."""
        if is_marked_as(original, NEVER_REWRITTEN):
            return Neutralization(original, Conclusion.barred(original))
        if not is_flagged(original, self._limits.tau):
            return Neutralization(original, Conclusion.ALREADY_NEUTRAL, converged=True)
        return None

    async def neutralize(
        self,
        text: str,
        strategy: Strategy,
        meter: Meter,
        *,
        reply_to: str | None = None,
        original: Score | None = None,
        on_progress: OnProgress | None = None,
        retry: Retry | None = None,
    ) -> Neutralization:
        """Rewrite raw text. Pass its score as `original` when that is already known."""
        report = on_progress or _ignore_progress
        original = original or await self._calculator.score(text, meter, reply_to=reply_to)
        if outcome := self.without_a_rewrite(original):
            return outcome

        post, words = MarkedPost.of(text), clean(text)
        opinions: tuple[Opinion, ...] = ()
        if strategy.quadrants:
            await report(Progress(Stage.OPINIONS, original))
            opinions = await gather_opinions(self._writer, post.text, strategy.quadrants, meter)

        wording = prompts.read("feedback")
        edit, goal = retry.edit if retry else None, self._goal(original, retry)
        rejected = [Rejected(clean(retry.shown.text), [wording["turned_down"]])] if retry else []
        attempts: list[Attempt] = []
        best = None
        for number in range(1, self._limits.max_rewrites + 1):
            await report(Progress(Stage.REWRITING, original, number))
            prompt = rewrite_prompt(strategy.role, post.text, opinions, rejected, edit)
            try:
                [draft] = await self._writer.write(
                    [replace(prompt, steering=self._steering)], meter
                )
                if is_no_point(draft):
                    if best is None and may_be_pointless(words):
                        return Neutralization(original, Conclusion.NO_POINT, opinions=opinions)
                    rejected.append(Rejected(draft, [wording["has_a_point"]]))
                    continue
                attempt = await self._assess(words, post, draft, reply_to, meter)
            except BadReplyError:
                # A refused refinement does not undo the good attempt before it.
                if best is None:
                    raise
                break
            if retry and attempt.text == retry.shown.text:
                attempt = replace(attempt, faults=(wording["turned_down"],))
            elif best and self._is_calmer_by_saying_less(attempt, best):
                attempt = replace(attempt, faults=(wording["says_less"],))
            attempts.append(attempt)
            best = _best(attempts, original, self._limits.threshold)
            if (best and best.score.magnitude <= goal) or number == self._limits.max_rewrites:
                break
            is_too_strong = attempt.score.magnitude > goal
            left = await asyncio.to_thread(self._causes, draft) if is_too_strong else []
            rejected.append(Rejected(draft, attempt.faults, is_too_strong, left))

        return Neutralization(
            original,
            Conclusion.REWRITTEN if best else Conclusion.NO_IMPROVEMENT,
            converged=best is not None and best.score.magnitude <= self._limits.tau,
            best=best,
            opinions=opinions,
            attempts=tuple(attempts),
        )

    async def _assess(
        self, words: str, post: MarkedPost, draft: str, reply_to: str | None, meter: Meter
    ) -> Attempt:
        rewrite = post.restore(draft)
        # Both are awaited even if one fails, so that neither outlives the run unmetered.
        score, faults = await asyncio.gather(
            self._calculator.score(rewrite, meter, reply_to=reply_to),
            self._faithfulness.faults(words, post.unmarked(draft), meter),
            return_exceptions=True,
        )
        if isinstance(score, BaseException):
            raise score
        if isinstance(faults, BaseException):
            raise faults
        return Attempt(rewrite, score, faults)

    def _is_calmer_by_saying_less(self, attempt: Attempt, best: Attempt) -> bool:
        """Else the search for a low magnitude would favour the attempt that lost the most."""
        if attempt.faults or is_flagged(best.score, self._limits.threshold):
            return False
        return loses_a_claim(clean(best.text), clean(attempt.text))

    def _goal(self, original: Score, retry: Retry | None) -> float:
        limits = self._limits
        if retry and retry.edit is Edit.LIGHTER:
            return limits.threshold
        if not limits.stop_when_halved:
            return limits.tau
        above = retry.shown.score if retry else original
        return max(limits.tau, min(above.magnitude / 2, limits.threshold))


def _best(attempts: Sequence[Attempt], original: Score, threshold: float) -> Attempt | None:
    most = max(min(original.magnitude, threshold), original.magnitude - _LEAST_GAIN_IF_FLAGGED)
    # Losing its mark is gain enough for a post that was flagged at any magnitude.
    most = max(most, threshold) if original.marks else most
    improvements = (
        attempt
        for attempt in attempts
        if not attempt.faults and not attempt.score.marks and attempt.score.magnitude < most
    )
    return min(improvements, key=lambda attempt: attempt.score.magnitude, default=None)


async def _ignore_progress(_: Progress) -> None:
    return None
