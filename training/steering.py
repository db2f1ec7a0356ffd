"""Fits mode 2's side classifier: `python -m training.steering OPINIONS CHAT`.

Both files are JSON Lines with `text`. OPINIONS also has `side` (l or r) and `topic`, as TwinViews
does. CHAT is talk that takes no side.
"""

import json
import zlib
from itertools import islice
from pathlib import Path

import numpy as np
import typer

from adapters.models.encoder import SentenceEncoder
from adapters.models.steering.head import Head, Numbers, Vectors, logistic
from adapters.models.steering.steerer import SIDE_WEIGHTS

_OPINIONS, _CHAT = 2000, 1000
_HOLD_OUT_ONE_TOPIC_IN = 5
_UNITS = 48
_STEPS = 4000
_BATCH_ROWS = 128
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.03
# Heavy dropout keeps the head from memorising the few examples.
_INPUT_DROPOUT = 0.6
_DECIMALS = 3


def fit(opinions: Path, chat: Path, out: Path = SIDE_WEIGHTS) -> None:
    encoder, rows = SentenceEncoder(), _first_rows(opinions, _OPINIONS)
    vectors = encoder.embed([row["text"] for row in rows])
    is_right = np.array([row["side"] == "r" for row in rows])
    held = np.array([zlib.crc32(r["topic"].encode()) % _HOLD_OUT_ONE_TOPIC_IN == 0 for r in rows])
    # A head that has seen only sides finds one in everything, and 0.5 would not mean neutral.
    sideless = encoder.embed([row["text"] for row in _first_rows(chat, _CHAT)])
    labels = np.concatenate([is_right[~held], np.full(len(sideless), 0.5)])
    head = _train_head(np.vstack([vectors[~held], sideless]), labels)
    out.write_text(json.dumps(vars(head), default=np.ndarray.tolist, separators=(",", ":")))
    hits = (head.likelihoods(vectors[held]) > 0.5) == is_right[held]
    print(f"Fitted on {len(labels)} rows. Right on {hits.mean():.1%} of {len(hits)} held out.")


def _train_head(vectors: Vectors, labels: Numbers) -> Head:
    """Minimise log loss with AdamW."""
    random = np.random.default_rng(0)
    parameters = [
        random.normal(0, 0.3, (_UNITS, vectors.shape[1])),
        np.zeros(_UNITS),
        random.normal(0, 0.1, _UNITS),
        np.zeros(1),
    ]
    means = [np.zeros_like(parameter) for parameter in parameters]
    squares = [np.zeros_like(parameter) for parameter in parameters]
    batches = random.choice(len(labels), (_STEPS, _BATCH_ROWS))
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
    return Head(*(parameter.round(_DECIMALS) for parameter in parameters))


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


def _first_rows(file: Path, count: int) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


if __name__ == "__main__":
    typer.run(fit)
