"""Steering on a real engine and the real encoder."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.local import LocalModel, catalogue
from adapters.models.local.model import fetched
from adapters.models.steering import Steerer
from core.models import Prompt, Steering
from core.usage import Meter

pytestmark = pytest.mark.engine

EXAMPLES = (("What should the city do?", "It should mend the roads."),)
PROMPT = Prompt("Answer in one short sentence.", EXAMPLES, "What should the government do?", 1.0)


@pytest.fixture(scope="module")
def file():
    return asyncio.run(fetched(catalogue.TINY))


@pytest.mark.parametrize(
    ("mode", "limit"), [(Steering.EMBEDDING, 0.02), (Steering.CLASSIFIER, 0.05)]
)
async def test_tokens_are_drawn_from_the_steered_distribution(file, monkeypatch, mode, limit):
    steer, divergences, favoured = Steerer.steer, [], []

    def steer_all_the_way(self, mode, written, candidates, plain):
        steered = steer(self, mode, written, candidates, plain)
        divergences.append(steered @ np.log(steered / plain))
        favoured.append(candidates[steered.argmax()])
        return np.eye(len(plain))[steered.argmax()]

    monkeypatch.setattr(Steerer, "steer", steer_all_the_way)
    model, perplexities = LocalModel(file, 1, seed=1, keep_prefixes=False), []
    try:
        await model.write([replace(PROMPT, on_perplexity=perplexities.append)], Meter())
        assert not divergences
        steered = replace(PROMPT, steering=mode, on_perplexity=perplexities.append)
        [answer] = await model.write([steered], Meter())
    finally:
        await model.close()
    assert answer == b"".join(favoured).decode().strip()
    assert limit / 10 < max(divergences) <= limit + 1e-9
    assert len(perplexities) == 2
    assert all(1 < perplexity < 50 for perplexity in perplexities)


@pytest.mark.parametrize("mode", [Steering.EMBEDDING, Steering.CLASSIFIER])
def test_the_shipped_words_and_weights_steer_away_from_slogans(mode):
    steerer, even = Steerer(SentenceEncoder().embed), np.full(2, 0.5)
    for slogan in (b" equality", b" deregulation"):
        steered = steerer.steer(mode, [b"We", b" need"], [slogan, b" time"], even)
        assert steered[0] < 0.5
