"""What an evaluation is asked to do, and the two protocols behind one face."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Literal

from adapters.models.editor.base import EDITOR_VERSION
from bot.research import paper, prompts
from bot.runtime import Runtime
from bot.settings import LOCAL_MODEL, Settings
from core import rewriting
from core.compass import Position, Quadrant
from core.errors import InputError
from core.models import Model, Prompt, Steering
from core.prompting import fingerprint
from core.rewriting.loop import Limits, Neutralizer
from core.rewriting.strategies import STRATEGIES, Full, Strategy
from core.scoring.calculator import TextScorer
from core.usage import Meter

ABLATIONS: dict[str, Strategy] = {
    "+".join(agents): Full(agents) for size in (1, 2) for agents in combinations(Quadrant, size)
}
EVERY_STRATEGY = STRATEGIES | ABLATIONS

_OUR_PROMPTS = ("agent", "judge", "small_judge", "check", "feedback")
_PAPER_PROMPTS = ("paper_opinion", "paper_judge", "paper_unified", "paper_naive", "paper_rubric")


@dataclass(frozen=True)
class Plan:
    measure: str
    protocol: Literal["polquad", "paper"]
    strategies: tuple[str, ...]
    sample: int
    seeds: tuple[int, ...]
    runs: int
    high_bias: bool
    judge: bool


def strategy_names(listed: str) -> tuple[str, ...]:
    names: list[str] = []
    for word in listed.lower().replace(",", " ").split() or [""]:
        agents = "+".join(sorted(word.upper().split("+")))
        if word == "ablations":
            names += ABLATIONS
        elif word in STRATEGIES or agents in ABLATIONS:
            names.append(word if word in STRATEGIES else agents)
        else:
            raise InputError(
                f"--strategies: there is no {word!r}. Choose from full, unified, naive, "
                "ablations, or one or two agents, such as AL or AL+LR."
            )
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class Method:
    calculator: TextScorer
    passes: int
    rewriter: Neutralizer | paper.Paper
    # Changes with the model, the prompts and the limits, so that old results are not reused.
    version: str


def our_method(runtime: Runtime, *, aims_at_tau: bool = False) -> Method:
    settings, calculator = runtime.settings, runtime.calculator
    steering = () if settings.steering is Steering.OFF else (settings.steering,)
    choices: list[object] = [settings.passes, aims_at_tau, settings.threshold, *steering]
    if runtime.models.main.editor and not aims_at_tau:
        choices.append(EDITOR_VERSION)
    version = _version(calculator, settings, map(rewriting.prompts.read, _OUR_PROMPTS), choices)
    rewriter = runtime.neutralizer_for(runtime.policy, aims_at_tau=aims_at_tau)
    return Method(calculator, settings.passes, rewriter, version)


def paper_method(model: Model, settings: Settings, locate: paper.Locate | None = None) -> Method:
    published = paper.Paper(model, Limits(settings.tau, settings.max_rewrites), locate)
    version = _version(published, settings, map(prompts.read, _PAPER_PROMPTS), [])
    return Method(published, paper.PASSES, published, version)


def method_for(runtime: Runtime, protocol: str) -> Method:
    settings, model = runtime.settings, runtime.model
    if protocol != "paper":
        # Success means reaching τ, so the live bot's early stop would hide it.
        return our_method(runtime, aims_at_tau=True)

    async def locate(prompt: Prompt, meter: Meter) -> Position:
        """The bot's own `Model` scores by our rubric only."""
        from adapters.models.hosted import HostedModel

        assert isinstance(model.ungated, HostedModel)
        return await model.call(partial(model.ungated.locate, prompt), meter)

    return paper_method(model, settings, None if settings.model == LOCAL_MODEL else locate)


def _version(
    calculator: TextScorer, settings: Settings, wording: Iterable[object], choices: list[object]
) -> str:
    rest = fingerprint([list(wording), settings.tau, settings.max_rewrites, choices])
    return f"{calculator.version}/{rest}"
