"""Trains a head on labelled embeddings."""

import numpy as np

from adapters.models.screen.head import Head, Numbers, Vectors, logistic

_UNITS = 48
_STEPS = 4000
_BATCH_ROWS = 128
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.03
# Heavy dropout keeps the head from memorising the few examples.
_INPUT_DROPOUT = 0.6
_DECIMALS = 3


def train_head(vectors: Vectors, labels: Numbers, shares: Numbers, seed: int) -> Head:
    """Minimise log loss with AdamW, drawing each row in proportion to its share."""
    random = np.random.default_rng(seed)
    parameters = [
        random.normal(0, 0.3, (_UNITS, vectors.shape[1])),
        np.zeros(_UNITS),
        random.normal(0, 0.1, _UNITS),
        np.zeros(1),
    ]
    means = [np.zeros_like(parameter) for parameter in parameters]
    squares = [np.zeros_like(parameter) for parameter in parameters]
    batches = random.choice(len(labels), (_STEPS, _BATCH_ROWS), p=shares / shares.sum())
    for step, rows in enumerate(batches, 1):
        kept = random.random((_BATCH_ROWS, vectors.shape[1])) >= _INPUT_DROPOUT
        gradients = _gradients(
            parameters, vectors[rows] * (kept / (1 - _INPUT_DROPOUT)), labels[rows]
        )
        rate = _LEARNING_RATE * (1 - step / _STEPS)
        for parameter, gradient, mean, square in zip(
            parameters, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            parameter -= rate * (direction + _WEIGHT_DECAY * parameter)
    hidden, biases, output, bias = (parameter.round(_DECIMALS) for parameter in parameters)
    return Head(hidden, biases, output, float(bias[0]))


def _gradients(parameters: list[Numbers], inputs: Numbers, labels: Numbers) -> list[Numbers]:
    hidden_weights, hidden_biases, output_weights, output_bias = parameters
    hidden = np.maximum(inputs @ hidden_weights.T + hidden_biases, 0)
    errors = (logistic(hidden @ output_weights + output_bias) - labels) / len(labels)
    hidden_errors = np.outer(errors, output_weights) * (hidden > 0)
    return [
        hidden_errors.T @ inputs,
        hidden_errors.sum(axis=0),
        errors @ hidden,
        errors.sum(keepdims=True),
    ]
