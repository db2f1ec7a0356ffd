import numpy as np
import pytest
from pytest import approx

from adapters.models.encoder import DIMENSIONS
from adapters.models.steering import Head, Steerer, reweighted
from core.models import Steering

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

    steerer = Steerer(embed)
    steerer._sides = Head(np.eye(2, DIMENSIONS), np.zeros(2), np.array([-2.0, 2.0]), 0.0)
    return steerer


@pytest.mark.parametrize(
    ("mode", "limit"), [(Steering.EMBEDDING, 0.02), (Steering.CLASSIFIER, 0.05)]
)
def test_both_modes_favour_a_plain_word_and_treat_the_sides_alike(steerer, mode, limit):
    steered = steerer.steer(mode, [b"We", b" want"], [b" equity", b" liberty", b" roads"], EVEN)
    assert steered[0] == approx(steered[1])
    assert steered[2] > 1 / 3
    assert divergence(steered, EVEN) == approx(limit, rel=0.01)


def test_the_classifier_steers_back_from_the_side_already_taken(steerer):
    candidates = [b" equity", b" liberty", b" roads"]
    left, right, plain = steerer.steer(Steering.CLASSIFIER, [b"equity"], candidates, EVEN)
    assert left < plain < right


def test_a_word_is_judged_whole_and_punctuation_is_not_judged(steerer):
    word, other, end = steerer.steer(Steering.EMBEDDING, [b" equ"], [b"ity", b"al", b""], EVEN)
    assert word < end < other
    marks = [b".", b"\n", b"\xe2"]
    assert steerer.steer(Steering.EMBEDDING, [b" equity "], marks, EVEN) == approx(EVEN)
