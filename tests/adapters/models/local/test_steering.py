"""Steering on a real engine and the real encoder."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.local import catalogue
from adapters.models.local.model import LocalModel, fetched
from adapters.models.steering import clauses
from adapters.models.steering.words import KL_LIMIT, WordSteerer
from core.models import Prompt, Steering
from core.usage import Meter

pytestmark = pytest.mark.engine

EXAMPLES = (("What should the city do?", "It should mend the roads."),)
PROMPT = Prompt("Answer in one short sentence.", EXAMPLES, "What should the government do?", 1.0)


@pytest.fixture(scope="module")
def file():
    return asyncio.run(fetched(catalogue.TINY))


async def test_tokens_are_drawn_from_the_steered_distribution(file, monkeypatch):
    steer, divergences, favoured = WordSteerer.steer, [], []

    def steer_all_the_way(self, written, candidates, plain):
        steered = steer(self, written, candidates, plain)
        divergences.append(steered @ np.log(steered / plain))
        favoured.append(candidates[steered.argmax()])
        return np.eye(len(plain))[steered.argmax()]

    monkeypatch.setattr(WordSteerer, "steer", steer_all_the_way)
    model, perplexities = LocalModel(file, 1, seed=1, keep_prefixes=False), []
    try:
        await model.write([replace(PROMPT, on_perplexity=perplexities.append)], Meter())
        assert not divergences
        steered = replace(PROMPT, steering=Steering.EMBEDDING, on_perplexity=perplexities.append)
        [answer] = await model.write([steered], Meter())
    finally:
        await model.close()
    assert answer == b"".join(favoured).decode().strip()
    assert KL_LIMIT / 10 < max(divergences) <= KL_LIMIT + 1e-9
    assert len(perplexities) == 2
    assert all(1 < perplexity < 50 for perplexity in perplexities)


async def test_the_clause_that_is_kept_is_the_most_even_of_those_drawn(file, monkeypatch):
    drawn = []

    def even_at_the_third(text):
        drawn.append(text)
        return 9.0 if len(drawn) < 3 else 0.0

    monkeypatch.setattr(clauses, "stance_of", even_at_the_third)
    model = LocalModel(file, 1, seed=1, keep_prefixes=False)
    try:
        [answer] = await model.write([replace(PROMPT, steering=Steering.CLASSIFIER)], Meter())
    finally:
        await model.close()
    assert answer.startswith(tuple(drawn[2:])) and not answer.startswith(tuple(drawn[:2]))


def test_the_shipped_words_steer_away_from_slogans():
    steerer, even = WordSteerer(SentenceEncoder().embed), np.full(2, 0.5)
    for slogan in (b" equality", b" deregulation"):
        steered = steerer.steer(b"We need", [slogan, b" time"], even)
        assert steered[0] < 0.5
