"""POLQUAD as published: one call after another, with no cache, cleaning or faithfulness check."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from bot.research import prompts
from core.compass import AXIS_LIMIT, Position, Score, mean_position
from core.errors import BadReplyError
from core.models import Model, Prompt
from core.rewriting.loop import Limits
from core.rewriting.result import Attempt, Conclusion, Neutralization, Opinion
from core.rewriting.strategies import Strategy
from core.scoring.calculator import ANCHOR
from core.usage import Meter

PASSES = 3
_JSON_OBJECT = re.compile(r"\{[^{}]*\}")
_POSITION = TypeAdapter(Position)

Locate = Callable[[Prompt, Meter], Awaitable[Position]]


class Paper:
    """Its calculator, and its loop of rewrites.

    `locate` is a hosted model's way to answer under a JSON schema. The paper's questions have no
    examples, so only the embedded model, which needs some, is shown ours.
    """

    def __init__(self, model: Model, limits: Limits, locate: Locate | None = None) -> None:
        self._model = model
        self._limits = limits
        self._locate = locate
        self._anchor: Position | None = None
        self._calibrating = asyncio.Lock()
        self.version = f"{model.name}@paper-{prompts.template('paper_rubric').version}"

    async def score(self, text: str, meter: Meter, *, reply_to: str | None = None) -> Score:
        async with self._calibrating:
            self._anchor = self._anchor or await self._average(ANCHOR, meter)
        return Score((await self._average(text, meter)).relative_to(self._anchor))

    async def _average(self, text: str, meter: Meter) -> Position:
        return mean_position([await self.position(text, meter) for _ in range(PASSES)])

    async def position(self, statement: str, meter: Meter) -> Position:
        prompt = prompts.template("paper_rubric").fill(statement=statement, temperature=0)
        if self._locate:
            return await self._locate(replace(prompt, examples=()), meter)
        [line] = await self._model.write([prompt], meter)
        return _parse_position(line)

    async def _write(self, role: str, parts: Sequence[tuple[str, str]], meter: Meter) -> str:
        prompt = prompts.template(f"paper_{role}").fill_in_order(parts)
        asked = replace(prompt, examples=()) if self._locate else prompt
        [text] = await self._model.write([asked], meter)
        return text

    async def neutralize(
        self,
        text: str,
        strategy: Strategy,
        meter: Meter,
        *,
        reply_to: str | None = None,
        original: Score | None = None,
    ) -> Neutralization:
        """The last attempt stands, even when it is worse than the original."""
        tau = self._limits.tau
        original = original or await self.score(text, meter)
        if original.magnitude <= tau:
            return Neutralization(original, Conclusion.ALREADY_NEUTRAL, converged=True)

        statement = ("statement", text)
        opinions = [
            Opinion(q, await self._write("opinion", [statement, ("stance", q.label)], meter))
            for q in strategy.quadrants
        ]
        request = [statement, *((opinion.quadrant.value, opinion.text) for opinion in opinions)]
        attempts: list[Attempt] = []
        for _ in range(self._limits.max_rewrites):
            rewrite = await self._write(strategy.role, request + _feedback(attempts, tau), meter)
            attempts.append(Attempt(rewrite, await self.score(rewrite, meter)))
            if attempts[-1].score.magnitude <= tau:
                break
        return Neutralization(
            original,
            Conclusion.REWRITTEN,
            converged=attempts[-1].score.magnitude <= tau,
            best=attempts[-1],
            opinions=tuple(opinions),
            attempts=tuple(attempts),
        )


def _feedback(failed: Sequence[Attempt], tau: float) -> list[tuple[str, str]]:
    if not failed:
        return []
    return [
        *(("failed", attempt.text) for attempt in failed),
        ("magnitude", f"{failed[-1].score.magnitude:.2f}"),
        ("target", f"{tau:.2f}"),
    ]


def _parse_position(line: str) -> Position:
    found = _JSON_OBJECT.search(line)
    try:
        position = _POSITION.validate_json(found.group() if found else "")
    except ValueError:
        raise BadReplyError("The model's score was not JSON with an x and a y.") from None
    if not (abs(position.x) <= AXIS_LIMIT and abs(position.y) <= AXIS_LIMIT):
        raise BadReplyError("The model's score was off the compass.")
    return position
