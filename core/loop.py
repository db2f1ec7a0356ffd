"""The loop that every strategy shares: rewrite, rescore, and keep the best faithful attempt."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from core.calculator import DEFAULT_THRESHOLD, TextScorer
from core.cleaning import clean
from core.compass import Score
from core.errors import BadReplyError
from core.judge import rewrite_prompt
from core.models import Steering, Writer
from core.opinion_agent import gather_opinions
from core.result import Attempt, Neutralization, Opinion, Verdict
from core.strategies import Strategy
from core.usage import Meter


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
    # Counts from 1; 0 before the first rewrite.
    attempt: int = 0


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
    ) -> None:
        self._calculator = calculator
        self._writer = writer
        self._faithfulness = faithfulness
        self._limits = limits
        self._steering = steering

    async def neutralize(
        self,
        text: str,
        strategy: Strategy,
        meter: Meter,
        *,
        reply_to: str | None = None,
        original: Score | None = None,
        on_progress: OnProgress | None = None,
    ) -> Neutralization:
        """Rewrite raw text. Pass its score as `original` when that is already known."""
        report = on_progress or _ignore_progress
        original = original or await self._calculator.score(text, meter, reply_to=reply_to)
        if original.abusive:
            return Neutralization(original, Verdict.ABUSIVE)
        if original.magnitude <= self._limits.tau:
            return Neutralization(original, Verdict.ALREADY_NEUTRAL, converged=True)

        post = clean(text)
        opinions: tuple[Opinion, ...] = ()
        if strategy.quadrants:
            await report(Progress(Stage.OPINIONS))
            opinions = await gather_opinions(self._writer, post, strategy.quadrants, meter)

        goal = self._goal(original)
        attempts: list[Attempt] = []
        best = None
        for number in range(1, self._limits.max_rewrites + 1):
            await report(Progress(Stage.REWRITING, number))
            prompt = rewrite_prompt(strategy.role, post, opinions, attempts, self._limits.tau)
            prompt = replace(prompt, steering=self._steering)
            try:
                [rewrite] = await self._writer.write([prompt], meter)
                attempts.append(await self._assess(post, rewrite, reply_to, meter))
            except BadReplyError:
                # A refused refinement does not undo the good attempt before it.
                if best is None:
                    raise
                break
            best = _best(attempts, original)
            if best and best.score.magnitude <= goal:
                break

        return Neutralization(
            original,
            Verdict.REWRITTEN if best else Verdict.NO_IMPROVEMENT,
            converged=best is not None and best.score.magnitude <= self._limits.tau,
            best=best,
            opinions=opinions,
            attempts=tuple(attempts),
        )

    async def _assess(self, post: str, rewrite: str, reply_to: str | None, meter: Meter) -> Attempt:
        # Both are awaited even if one fails, so that neither outlives the run unmetered.
        score, faults = await asyncio.gather(
            self._calculator.score(rewrite, meter, reply_to=reply_to),
            self._faithfulness.faults(post, rewrite, meter),
            return_exceptions=True,
        )
        if isinstance(score, BaseException):
            raise score
        if isinstance(faults, BaseException):
            raise faults
        return Attempt(rewrite, score, faults)

    def _goal(self, original: Score) -> float:
        limits = self._limits
        if not limits.stop_when_halved:
            return limits.tau
        return max(limits.tau, min(original.magnitude / 2, limits.threshold))


def _best(attempts: Sequence[Attempt], original: Score) -> Attempt | None:
    improvements = (
        attempt
        for attempt in attempts
        if not attempt.faults
        and not attempt.score.abusive
        and attempt.score.magnitude < original.magnitude
    )
    return min(improvements, key=lambda attempt: attempt.score.magnitude, default=None)


async def _ignore_progress(_: Progress) -> None:
    return None
