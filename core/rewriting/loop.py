"""The loop that every strategy shares: rewrite, score and check, until an attempt is fit."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Score
from core.errors import BadReplyError
from core.models import Causes, Steering, Writer
from core.rewriting import prompts
from core.rewriting.panel import Panel, Rejected
from core.rewriting.references import MarkedPost
from core.rewriting.result import Attempt, Conclusion, Edit, Neutralization, Opinion
from core.rewriting.strategies import Strategy
from core.scoring.calculator import TextScorer
from core.scoring.reasons import NEVER_REWRITTEN, is_flagged, is_marked_as
from core.text.cleaning import clean
from core.usage import Meter

_NO_POINT = "NOTHING"


@dataclass(frozen=True)
class Limits:
    # The paper's τ: text at or under this magnitude is neutral.
    tau: float = 1.0
    # The paper's K.
    max_rewrites: int = 3
    threshold: float = DEFAULT_THRESHOLD
    # The paper's way: go on past a fit attempt, until one is at or under τ.
    aims_at_tau: bool = False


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
    async def faults(self, original: str, rewrite: str, meter: Meter) -> tuple[str, ...]:
        """What is wrong, in words for the judge. Both texts have marks for their references."""


class Neutralizer:
    def __init__(
        self,
        calculator: TextScorer,
        writer: Writer,
        panel: Panel,
        check: FaultFinder,
        limits: Limits,
        steering: Steering = Steering.OFF,
        causes: Causes = lambda _: [],
    ) -> None:
        self._calculator = calculator
        self._writer = writer
        self._panel = panel
        self._check = check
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

        post = MarkedPost.of(text, keeps_layout=self._panel.keeps_layout)
        opinions: tuple[Opinion, ...] = ()
        if strategy.quadrants:
            await report(Progress(Stage.OPINIONS, original))
            asked = [self._panel.opinion(post.text, each) for each in strategy.quadrants]
            answers = await self._writer.write(asked, meter)
            opinions = tuple(map(Opinion, strategy.quadrants, answers))

        wording, limits = prompts.read("feedback"), self._limits
        edit, shown = (retry.edit, retry.shown) if retry else (None, None)
        rejected = [Rejected(clean(shown.text), [wording["turned_down"]])] if shown else []
        above = shown.score if shown and edit is Edit.STRONGER else original
        # An attack that is not political has no magnitude to lower.
        ceiling = limits.threshold if above.marks else min(limits.threshold, above.magnitude)
        goal = limits.tau if limits.aims_at_tau else ceiling
        attempts: list[Attempt] = []
        best = None
        for number in range(1, limits.max_rewrites + 1):
            await report(Progress(Stage.REWRITING, original, number))
            prompt = self._panel.rewrite(strategy.role, post.text, opinions, rejected, edit)
            try:
                [draft] = await self._writer.write(
                    [replace(prompt, steering=self._steering)], meter
                )
                if draft.strip(" .").upper() == _NO_POINT:
                    if best is None and self._panel.may_be_pointless(clean(text)):
                        return Neutralization(original, Conclusion.NO_POINT, opinions=opinions)
                    rejected.append(Rejected(draft, [wording["has_a_point"]]))
                    continue
                rewrite = post.restore(draft)
                score = await self._calculator.score(rewrite, meter, reply_to=reply_to)
                is_calm = not is_flagged(score, ceiling)
                faults: tuple[str, ...] = ()
                if clean(rewrite) in (clean(text), shown and clean(shown.text)):
                    faults = (wording["turned_down"],)
                elif is_calm:
                    # A check can cost a call, so only what could be offered gets one.
                    faults = await self._check.faults(post.text, draft, meter)
            except BadReplyError:
                # A refused refinement does not undo the good attempt before it.
                if best is None:
                    raise
                break
            attempts.append(Attempt(rewrite, score, faults))
            if is_calm and not faults and not (best and best.score.magnitude <= score.magnitude):
                best = attempts[-1]
            if best and best.score.magnitude <= goal:
                break
            is_too_strong = is_flagged(score, goal)
            left = await asyncio.to_thread(self._causes, draft) if is_too_strong else []
            rejected.append(Rejected(draft, faults, is_too_strong, left))

        return Neutralization(
            original,
            Conclusion.REWRITTEN if best else Conclusion.NO_IMPROVEMENT,
            converged=best is not None and best.score.magnitude <= goal,
            best=best,
            opinions=opinions,
            attempts=tuple(attempts),
        )


async def _ignore_progress(_: Progress) -> None:
    return None
