"""The two protocols behind one face."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from bot.evaluation import paper
from bot.settings import LOCAL_MODEL, Settings
from bot.wiring import Toolkit
from core import prompts
from core.calculator import TextScorer
from core.compass import Position, Score
from core.loop import Limits
from core.models import Prompt, Steering
from core.result import Neutralization
from core.strategies import Strategy
from core.usage import Meter

_OUR_PROMPTS = ("judge", "unified", "naive", "faithfulness", "feedback")
_PAPER_PROMPTS = ("paper_opinion", "paper_judge", "paper_unified", "paper_naive", "paper_rubric")


class Rewriter(Protocol):
    async def neutralize(
        self,
        text: str,
        strategy: Strategy,
        meter: Meter,
        *,
        reply_to: str | None = None,
        original: Score | None = None,
    ) -> Neutralization: ...


@dataclass(frozen=True)
class Method:
    calculator: TextScorer
    passes: int
    rewriter: Rewriter
    # Changes with the model, the prompts and the limits, so that old results are not reused.
    version: str


def our_method(toolkit: Toolkit) -> Method:
    settings, calculator = toolkit.settings, toolkit.calculator
    steering = () if settings.steering is Steering.OFF else (settings.steering,)
    choices = (settings.passes, settings.stop_when_halved and settings.threshold, *steering)
    version = _version(calculator, settings, choices, of_paper=False)
    return Method(calculator, settings.passes, toolkit.neutralizer, version)


def paper_method(model: paper.PaperModel, settings: Settings) -> Method:
    calculator = paper.PaperCalculator(model)
    limits = Limits(tau=settings.tau, max_rewrites=settings.max_rewrites)
    rewriter = paper.PaperNeutralizer(model, calculator, limits)
    version = _version(calculator, settings, (), of_paper=True)
    return Method(calculator, paper.PASSES, rewriter, version)


@asynccontextmanager
async def open_method(toolkit: Toolkit, protocol: str) -> AsyncIterator[Method]:
    settings = toolkit.settings
    if protocol != "paper":
        yield our_method(toolkit)
        return
    async with AsyncExitStack() as stack:
        locate = None
        if settings.model != LOCAL_MODEL:
            from adapters.models.hosted import HostedModel

            # The bot's own `Model` scores by our rubric only.
            hosted = HostedModel(
                settings.model,
                api_base=settings.api_base,
                timeout_seconds=settings.timeout_seconds,
                concurrency=settings.concurrency,
                reasoning=settings.reasoning,
            )
            stack.push_async_callback(hosted.close)

            async def locate(prompt: Prompt, meter: Meter) -> Position:
                return await toolkit.model.call(partial(hosted.locate, prompt), meter)

        yield paper_method(paper.PaperModel(toolkit.model.name, toolkit.model, locate), settings)


def _version(
    calculator: TextScorer, settings: Settings, choices: tuple[object, ...], *, of_paper: bool
) -> str:
    wording = [prompts.read(name) for name in (_PAPER_PROMPTS if of_paper else _OUR_PROMPTS)]
    rest = prompts.fingerprint([wording, settings.tau, settings.max_rewrites, choices])
    return f"{calculator.version}/{rest}"
