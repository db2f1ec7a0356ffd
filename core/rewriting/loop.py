"""The loop that every strategy shares: rewrite, score and check, until an attempt is fit."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Score
from core.errors import BadReplyError
from core.models import Causes
from core.rewriting import prompts
from core.rewriting.judge import Brief, Draft, Judge
from core.rewriting.panel import Panel
from core.rewriting.references import MarkedPost, invented
from core.rewriting.result import Attempt, Conclusion, Edit, Neutralization, Opinion
from core.rewriting.strategies import Strategy
from core.scoring.calculator import TextScorer
from core.scoring.reasons import NEVER_REWRITTEN, is_flagged, is_marked_as
from core.text.cleaning import clean
from core.text.comparison import words_of
from core.text.language import ENGLISH, differ_in_language, language_of
from core.usage import Meter

# In magnitude. A flag or a heart adds less.
_HEAT_OF_A_SNEER = 0.5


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


@dataclass(frozen=True)
class _Trial:
    """What every attempt at one post is held to."""

    post: MarkedPost
    calculator: TextScorer
    judge: Judge
    meter: Meter
    reply_to: str | None
    ceiling: float
    # Cleaned: the post, and a rewrite that its author turned down.
    unwanted: frozenset[str]

    async def is_calm(self, draft: str) -> bool:
        return not is_flagged((await self._restored(draft)).score, self.ceiling)

    async def attempt(self, draft: Draft) -> Attempt:
        wording, attempt = prompts.read("feedback"), await self._restored(draft.text)
        faults: tuple[str, ...] = ()
        if clean(attempt.text) in self.unwanted:
            faults = (wording["turned_down"],)
        elif items := invented(self.post.text, draft.text):
            faults = (wording["invented"].format(items=", ".join(items)),)
        elif await asyncio.to_thread(differ_in_language, self.post.text, draft.text):
            faults = (wording["language"],)
        elif not is_flagged(attempt.score, self.ceiling):
            # A check can cost a call, so only what could be offered gets one.
            faults = await self.judge.faults(self.post.text, draft, self.meter)
        return replace(attempt, faults=faults)

    async def _restored(self, draft: str) -> Attempt:
        """Emoji that the writer could not see come back only if they add no heat."""
        whole = await self._scored(self.post.restore(draft))
        if (text := self.post.without_emoji().restore(draft)) == whole.text:
            return whole
        bare = await self._scored(text)
        return bare if is_flagged(whole.score, bare.score.magnitude + _HEAT_OF_A_SNEER) else whole

    async def _scored(self, text: str) -> Attempt:
        return Attempt(text, await self.calculator.score(text, self.meter, reply_to=self.reply_to))


@dataclass(frozen=True)
class Neutralizer:
    calculator: TextScorer
    panel: Panel
    limits: Limits
    causes: Causes
    # It takes the panel's place for a post in English, and hears no opinions.
    editor: Judge | None = None

    def without_a_rewrite(self, original: Score) -> Neutralization | None:
        """The outcome for a post that gets no rewrite, and so needs no model."""
        if is_marked_as(original, NEVER_REWRITTEN):
            return Neutralization(original, Conclusion.barred(original))
        if not is_flagged(original, self.limits.tau):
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
        original = original or await self.calculator.score(text, meter, reply_to=reply_to)
        if outcome := self.without_a_rewrite(original):
            return outcome

        judge = await self._judge_of(text)
        is_capable = judge is self.panel and not self.panel.is_small
        post = MarkedPost.of(text, shows_emoji=is_capable)
        opinions: tuple[Opinion, ...] = ()
        if is_capable and strategy.quadrants:
            await report(Progress(Stage.OPINIONS, original))
            opinions = await self.panel.hear(post.text, strategy.quadrants, meter)

        above = retry.shown.score if retry and retry.edit is Edit.STRONGER else original
        # An attack that is not political has no magnitude to lower.
        ceiling = min(self.limits.threshold, math.inf if above.marks else above.magnitude)
        shown = [retry.shown.text] if retry else []
        unwanted = frozenset(map(clean, [text, *shown]))
        trial = _Trial(post, self.calculator, judge, meter, reply_to, ceiling, unwanted)
        turned_down = (prompts.read("feedback")["turned_down"],)
        marked = (MarkedPost.of(each, shows_emoji=is_capable).text for each in shown)
        rejected = [Draft(each, turned_down) for each in marked]
        edit = retry.edit if retry else None
        brief = Brief(post.text, strategy.role, opinions, rejected, edit, trial.is_calm)
        return await self._refine(original, brief, trial, report)

    async def _refine(
        self, original: Score, brief: Brief, trial: _Trial, report: OnProgress
    ) -> Neutralization:
        judge, limits, opinions = trial.judge, self.limits, tuple(brief.opinions)
        goal = limits.tau if limits.aims_at_tau else trial.ceiling
        # The editor hands a civil post back with at most a comma changed.
        is_civil = not (brief.edit or is_flagged(original, limits.threshold))
        may_stand = is_civil and judge is self.editor
        attempts: list[Attempt] = []
        best = None
        for number in range(1, limits.max_rewrites + 1):
            await report(Progress(Stage.REWRITING, original, number))
            try:
                if not (draft := await judge.draft(brief, trial.meter)):
                    if best:
                        break
                    return Neutralization(original, Conclusion.NO_POINT, opinions=opinions)
                if may_stand and words_of(draft.text) == words_of(brief.post):
                    return Neutralization(original, Conclusion.ALREADY_NEUTRAL, converged=True)
                attempts.append(attempt := await trial.attempt(draft))
            except BadReplyError:
                # A refused refinement does not undo the good attempt before it.
                if best is None:
                    raise
                break
            is_fit = not attempt.faults and not is_flagged(attempt.score, trial.ceiling)
            if is_fit and not (best and best.score.magnitude <= attempt.score.magnitude):
                best = attempt
            if best and best.score.magnitude <= goal:
                break
            rejected = await self._rejected(draft, attempt, goal)
            brief = replace(brief, rejected=[*brief.rejected, rejected])

        return Neutralization(
            original,
            Conclusion.REWRITTEN if best else Conclusion.NO_IMPROVEMENT,
            converged=best is not None and best.score.magnitude <= goal,
            best=best,
            opinions=opinions,
            attempts=tuple(attempts),
        )

    async def _judge_of(self, text: str) -> Judge:
        if self.editor and await asyncio.to_thread(language_of, clean(text)) == ENGLISH:
            return self.editor
        return self.panel

    async def _rejected(self, draft: Draft, attempt: Attempt, goal: float) -> Draft:
        if not is_flagged(attempt.score, goal):
            return replace(draft, faults=attempt.faults)
        words = await asyncio.to_thread(self.causes, draft.text)
        return Draft(draft.text, attempt.faults, is_too_strong=True, charged_words=words)


async def _ignore_progress(_: Progress) -> None:
    return None
