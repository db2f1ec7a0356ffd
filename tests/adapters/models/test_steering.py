from collections import namedtuple
from itertools import cycle

import numpy as np
import pytest
from pytest import approx

from adapters.models.encoder import DIMENSIONS
from adapters.models.steering.clauses import MOST_DRAWS, most_even, stance_of
from adapters.models.steering.words import KL_LIMIT, WordSteerer, reweighted

EVEN = np.full(3, 1 / 3)


def divergence(steered, plain):
    return float(steered @ np.log(steered / plain))


@pytest.mark.parametrize("limit", [0.02, 0.05])
def test_steering_gains_reward_and_never_passes_the_kl_limit(limit):
    random = np.random.default_rng(0)
    for _ in range(100):
        size = random.integers(2, 40)
        plain = random.dirichlet(np.ones(size))
        rewards = random.normal(0, random.choice([1e-3, 0.1, 2]), size)
        steered = reweighted(plain, rewards, limit)
        assert steered.sum() == approx(1)
        assert divergence(steered, plain) <= limit + 1e-12
        assert steered @ rewards > plain @ rewards


def test_a_clear_reward_uses_the_whole_limit_and_noise_does_not():
    assert divergence(reweighted(EVEN, np.array([1.0, 0, 0]), 0.05), EVEN) == approx(0.05, rel=0.01)
    assert divergence(reweighted(EVEN, np.array([1e-4, 0, 0]), 0.05), EVEN) < 1e-5
    assert reweighted(EVEN, np.ones(3), 0.05) == approx(EVEN)


@pytest.fixture
def steerer():
    """Its first dimension counts a text's left words, and its second the right ones."""

    def embed(texts):
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        vectors[:, :2] = [(text.count("equity"), text.count("liberty")) for text in texts]
        return vectors

    return WordSteerer(embed)


def test_a_plain_word_is_favoured_and_the_sides_are_treated_alike(steerer):
    steered = steerer.steer(b"We want", [b" equity", b" liberty", b" roads"], EVEN)
    assert steered[0] == approx(steered[1])
    assert steered[2] > 1 / 3
    assert divergence(steered, EVEN) == approx(KL_LIMIT, rel=0.01)


def test_a_word_is_judged_whole_and_punctuation_is_not_judged(steerer):
    word, other, end = steerer.steer(b" equ", [b"ity", b"al", b""], EVEN)
    assert word < end < other
    marks = [b".", b"\n", b"\xe2"]
    assert steerer.steer(b" equity ", marks, EVEN) == approx(EVEN)


Drawn = namedtuple("Drawn", ["text", "perplexity"], defaults=[2.0])
LEFT = Drawn("We need universal healthcare and higher taxes on the rich.")
RIGHT = Drawn("We need lower taxes, free markets and less regulation.")
PLAIN = Drawn("The meeting starts at noon on Tuesday.")


def test_the_stance_is_the_calculators():
    assert stance_of(LEFT.text) < -0.5 and stance_of(RIGHT.text) > 0.5
    assert stance_of("") == 0


@pytest.mark.parametrize(
    ("first", "others", "kept", "redraws"),
    [
        (PLAIN, [LEFT], PLAIN, 0),
        (LEFT, [RIGHT, PLAIN], PLAIN, 2),
        (RIGHT, [LEFT, PLAIN], PLAIN, 2),
        (LEFT, [Drawn(PLAIN.text, perplexity=20.0)], LEFT, MOST_DRAWS - 1),
    ],
)
async def test_a_clause_is_redrawn_until_it_is_even_and_fluent(first, others, kept, redraws):
    supply, drawn = cycle(others), []

    async def draw():
        drawn.append(next(supply))
        return drawn[-1]

    assert await most_even(first, draw) == kept
    assert len(drawn) == redraws
