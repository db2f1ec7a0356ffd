"""Moves a distribution towards a reward, no further than a KL limit allows."""

import numpy as np

from adapters.models.steering.head import Numbers

# Without a ceiling on λ, the noise between two harmless words would use up the whole limit.
MOST_STRENGTH = 30.0
_HALVINGS = 20


def reweighted(likelihoods: Numbers, rewards: Numbers, limit: float) -> Numbers:
    """q ∝ p·exp(λ·reward), with the largest λ that keeps KL(q ‖ p) within the limit."""
    strongest, divergence = _tilted(likelihoods, rewards, MOST_STRENGTH)
    if divergence <= limit:
        return strongest
    # The divergence only grows with λ.
    best, within, beyond = likelihoods, 0.0, MOST_STRENGTH
    for _ in range(_HALVINGS):
        strength = (within + beyond) / 2
        tried, divergence = _tilted(likelihoods, rewards, strength)
        if divergence <= limit:
            best, within = tried, strength
        else:
            beyond = strength
    return best


def _tilted(likelihoods: Numbers, rewards: Numbers, strength: float) -> tuple[Numbers, float]:
    gains = strength * (rewards - rewards.max())
    weights = likelihoods * np.exp(gains)
    tilted = weights / weights.sum()
    return tilted, float(tilted @ gains - np.log(weights.sum()))
