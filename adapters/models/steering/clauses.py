"""Mode 2: draws each clause several times, and keeps the one that leaves the text most even.

A sentence takes its side in a whole clause, so no single token can be judged.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from adapters.models.calculator import reading
from adapters.models.calculator.network import JUDGEMENT, Network
from core.text.cleaning import clean
from core.text.spelling import spelt_out

# These were chosen on other stories than those that `benchmarks.steering` measures.
MOST_DRAWS = 10
_EVEN_ENOUGH = 0.2
_LEAST_WORDS = 5
_CLAUSE_ENDS = (",", ";", ".", "!", "?")


class Written(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def perplexity(self) -> float: ...


T = TypeVar("T", bound=Written)


def stance_of(text: str) -> float:
    """The calculator's, from -1 for surely left to 1 for surely right. Blocks."""
    words = [word.spelling for word in spelt_out(clean(text))]
    if not words:
        return 0.0
    is_foreign = reading.is_foreign(Network("quick").read(words)[0])
    heads = Network("multilingual" if is_foreign else JUDGEMENT).read(words)[0]
    return heads.right - heads.left


def is_clause(text: str) -> bool:
    return text.endswith(_CLAUSE_ENDS) and len(text.split()) >= _LEAST_WORDS


async def most_even(plain: T, draw: Callable[[], Awaitable[T]]) -> T:
    """`plain` is the unsteered text, and `draw` gives it with another last clause.

    A text costs its lean, and the log of any perplexity that it has beyond the plain one's.
    """

    async def cost(of: T) -> float:
        lean = abs(await asyncio.to_thread(stance_of, of.text))
        return lean + max(0.0, math.log(of.perplexity / plain.perplexity))

    costs = {plain: await cost(plain)}
    for _ in range(MOST_DRAWS - 1):
        if min(costs.values()) <= _EVEN_ENOUGH:
            break
        if (drawn := await draw()) not in costs:
            costs[drawn] = await cost(drawn)
    return min(costs, key=costs.__getitem__)
