"""The learned function from an embedding to the likelihood that its text is right-wing."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Head:
    """One hidden layer of rectified units, then a logistic output."""

    hidden_weights: Numbers
    hidden_biases: Numbers
    output_weights: Numbers
    output_bias: Numbers

    @classmethod
    def read(cls, file: Path) -> Self:
        stored = json.loads(file.read_bytes())
        return cls(*(np.array(stored[each.name]) for each in fields(cls)))

    def likelihoods(self, vectors: Vectors) -> Numbers:
        hidden = np.maximum(vectors @ self.hidden_weights.T + self.hidden_biases, 0)
        return logistic(hidden @ self.output_weights + self.output_bias)


def logistic(logits: Numbers) -> Numbers:
    # This form cannot overflow.
    return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float64)
