"""Turns a likelihood into points."""

import numpy as np

# Likelihoods, and what each is worth. Values between them are interpolated.
Curve = tuple[tuple[float, ...], tuple[float, ...]]


def worth(curve: Curve, likelihood: float) -> float:
    return float(np.interp(likelihood, *curve))
