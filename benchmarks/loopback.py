"""The tests' loopback servers, scripted to play out one rewrite."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot import research
from bot.settings import Settings
from core import rewriting
from core.scoring.trained_calculator import CalculatorMode

POST = "Those socialist traitors in government want to destroy our country with their taxes!"
OPINION = (
    "Taxes pay for services that people rely on, but they also take from those who earn, so "
    "their level is a fair thing to dispute."
)
DRAFTS = (
    "I think the government is wrecking our country with its taxes.",
    "I think the government is damaging our country with its taxes.",
    "I think the government is harming our country with its taxes.",
)
_MARKERS = ("wrecking", "damaging", "harming")


def support(module: str, name: str) -> Any:
    """Looked up by name, because the tests have no annotations for mypy to follow."""
    return getattr(import_module(f"tests.support.{module}"), name)


@contextmanager
def scripted_provider(magnitudes: Sequence[float] = (0.5,)) -> Iterator[Any]:
    """A provider whose successive rewrites of `POST` have these magnitudes."""
    agents = (
        research.prompts.template("paper_opinion").instructions,
        rewriting.prompts.template("agent").instructions,
    )

    def write(request: Any) -> str:
        if request.instructions.startswith(agents):
            return OPINION
        return next(
            (draft for draft in DRAFTS if json.dumps(draft) not in request.text), DRAFTS[-1]
        )

    with support("provider", "Provider")() as provider:
        provider.scores = {"traitors": (9, 3)} | {
            marker: (magnitude, 0) for marker, magnitude in zip(_MARKERS, magnitudes, strict=False)
        }
        provider.rewrite = write
        yield provider


@contextmanager
def default_settings(provider: Any) -> Iterator[Settings]:
    """With an empty score cache, and scores that follow the provider's script."""
    with TemporaryDirectory() as home:
        yield Settings(
            home=Path(home),
            model=provider.model,
            api_base=provider.url,
            calculator=CalculatorMode.MODEL,
        )
