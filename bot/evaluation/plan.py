"""What an evaluation is asked to do."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from core.compass import Quadrant
from core.errors import InputError
from core.strategies import STRATEGIES, Full, Strategy

ABLATIONS: dict[str, Strategy] = {
    "+".join(agents): Full(agents) for size in (1, 2) for agents in combinations(Quadrant, size)
}
EVERY_STRATEGY = STRATEGIES | ABLATIONS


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
