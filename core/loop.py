"""The loop that every strategy shares: rewrite, rescore, and keep the best faithful attempt."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Protocol

from core import prompts
from core.calculator import TextScorer
from core.cleaning import clean
from core.compass import Score
from core.errors import BadReplyError
from core.judge import Rejected, is_no_point, rewrite_prompt
from core.language import ENGLISH, language_of
from core.loaded_words import Sting, stinging_words
from core.models import Prompt, Steering, Writer
from core.opinion_agent import gather_opinions
from core.policy import DEFAULT_THRESHOLD
from core.references import MarkedPost
from core.result import Attempt, Edit, Neutralization, Opinion, Verdict
from core.revision import Draft, Hostility, Part, Revision
from core.strategies import Strategy
from core.usage import Meter

# Less than this is one insult swapped for another, or a change for its own sake.
_LEAST_GAIN = 1.0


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
        sting: Sting = lambda _: 0.0,
        hostility: Hostility | None = None,
    ) -> None:
        """With `hostility`, an English post is edited sentence by sentence."""
        self._calculator = calculator
        self._writer = writer
        self._faithfulness = faithfulness
        self._limits = limits
        self._steering = steering
        self._sting = sting
        self._hostility = hostility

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
        if original.abusive:
            return Neutralization(original, Verdict.ABUSIVE)
        if original.magnitude <= self._limits.tau:
            return Neutralization(original, Verdict.ALREADY_NEUTRAL, converged=True)

        post, words = MarkedPost.of(text), clean(text)
        opinions: tuple[Opinion, ...] = ()
        if strategy.quadrants:
            await report(Progress(Stage.OPINIONS, original))
            opinions = await gather_opinions(self._writer, post.text, strategy.quadrants, meter)

        edit, goal = retry.edit if retry else None, self._goal(original, retry)
        turned_down = (prompts.read("feedback")["turned_down"],)
        shown = [Rejected(clean(retry.shown.text), turned_down)] if retry else []
        hostility = self._hostility if language_of(words) == ENGLISH else None
        revision = Revision(post.text, opinions, shown, hostility)
        ask = partial(self._request, strategy, edit, may_decline=hostility is not None)
        attempts: list[Attempt] = []
        best = None
        for number in range(1, self._limits.max_rewrites + 1):
            await report(Progress(Stage.REWRITING, original, number))
            if revision.is_split and not best and 1 < number == self._limits.max_rewrites:
                # A looser edit of the whole post is better than none.
                last = Rejected(clean(attempts[-1].text), is_too_strong=True)
                revision = Revision(post.text, opinions, [last], None)
            try:
                drafts = await self._draft(revision, ask, meter)
                if best is None and revision.has_no_point(drafts):
                    return Neutralization(original, Verdict.NO_POINT, opinions=opinions)
                edited, faults = await asyncio.to_thread(revision.take, drafts)
                rewrite = post.restore(edited)
                score = await self._calculator.score(rewrite, meter, reply_to=reply_to)
            except BadReplyError:
                # A refused refinement does not undo the good attempt before it.
                if best is None:
                    raise
                break
            repeated = turned_down if retry and rewrite == retry.shown.text else ()
            attempts.append(attempt := Attempt(rewrite, score, repeated or faults))
            if self._is_offered(attempt, original) and self._beats(attempt, best, goal):
                best = attempt
            if (best and best.score.magnitude <= goal) or number == self._limits.max_rewrites:
                break
            await asyncio.to_thread(self._reject, drafts, repeated, score.magnitude > goal)

        return Neutralization(
            original,
            Verdict.REWRITTEN if best else Verdict.NO_IMPROVEMENT,
            converged=best is not None and best.score.magnitude <= self._limits.tau,
            best=best,
            opinions=opinions,
            attempts=tuple(attempts),
        )

    def _request(
        self, strategy: Strategy, edit: Edit | None, part: Part, *, may_decline: bool
    ) -> Prompt:
        prompt = rewrite_prompt(strategy.role, part.original, part.opinions, part.rejected, edit)
        return replace(prompt, steering=self._steering, may_decline=may_decline)

    async def _draft(
        self, revision: Revision, ask: Callable[[Part], Prompt], meter: Meter
    ) -> list[Draft]:
        parts = await asyncio.to_thread(revision.to_edit)
        answers = await self._writer.write([ask(part) for part in parts], meter)
        return [
            await self._check(revision, *pair, meter) for pair in zip(parts, answers, strict=True)
        ]

    async def _check(self, revision: Revision, part: Part, answer: str, meter: Meter) -> Draft:
        if not is_no_point(answer):
            before, after = map(MarkedPost.unmarked, (part.original, answer))
            return Draft(part, answer, await self._faithfulness.faults(before, after, meter))
        if revision.may_cut(part):
            return Draft(part, "")
        return Draft(part, answer, (prompts.read("feedback")["has_a_point"],))

    def _reject(self, drafts: Sequence[Draft], faults: Sequence[str], is_too_strong: bool) -> None:
        for draft in drafts:
            insults = stinging_words(draft.text, self._sting) if is_too_strong else []
            left = [each.wording for each in insults]
            rejected = Rejected(draft.text, faults or draft.faults, is_too_strong, left)
            draft.part.rejected.append(rejected)

    def _is_offered(self, attempt: Attempt, original: Score) -> bool:
        """Only where the threshold is stricter than the default may a rewrite still be flagged."""
        calmer = min(original.magnitude - _LEAST_GAIN, DEFAULT_THRESHOLD)
        most = max(min(original.magnitude, self._limits.threshold), calmer)
        return not attempt.faults and not attempt.score.abusive and attempt.score.magnitude < most

    def _beats(self, later: Attempt, best: Attempt | None, goal: float) -> bool:
        """A later attempt strays further from the post, so it must earn its place."""
        if best is None:
            return True
        magnitude, lowest = later.score.magnitude, best.score.magnitude
        ends_the_flag = magnitude <= self._limits.threshold < lowest
        return ends_the_flag or magnitude <= max(goal, lowest - _LEAST_GAIN)

    def _goal(self, original: Score, retry: Retry | None) -> float:
        limits = self._limits
        if retry and retry.edit is Edit.LIGHTER:
            return limits.threshold
        if not limits.stop_when_halved:
            return limits.tau
        above = retry.shown.score if retry else original
        return max(limits.tau, min(above.magnitude / 2, limits.threshold))


async def _ignore_progress(_: Progress) -> None:
    return None
