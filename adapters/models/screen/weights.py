"""Everything that fitting learns, and the JSON file that holds it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from adapters.models.encoder import DIMENSIONS, MINILM
from adapters.models.screen.head import Head, Numbers
from core.errors import InputError
from core.files import write_whole


@dataclass(frozen=True)
class Weights:
    head: Head
    cutoff: float
    hashtag_vocabulary: tuple[str, ...]


def write_weights(weights: Weights, file: Path) -> None:
    fields = {
        "encoder": MINILM.repository,
        "cutoff": weights.cutoff,
        "output_bias": weights.head.output_bias,
        "output_weights": weights.head.output_weights.tolist(),
        "hidden_biases": weights.head.hidden_biases.tolist(),
        "hidden_weights": weights.head.hidden_weights.tolist(),
        "hashtag_vocabulary": " ".join(weights.hashtag_vocabulary),
    }
    lines = (
        f'"{name}":{json.dumps(value, separators=(",", ":"))}' for name, value in fields.items()
    )
    try:
        write_whole(file, "{\n" + ",\n".join(lines) + "\n}\n")
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error


def read_weights(file: Path) -> Weights:
    try:
        return _parse(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read the screen's weights {file}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{file} does not hold screen weights for {MINILM.repository}. "
            "Make it with `polquad fit-screen`."
        ) from error


def _parse(fields: Any) -> Weights:
    units = len(fields["hidden_biases"])
    head = Head(
        hidden_weights=_numbers(fields["hidden_weights"], units, DIMENSIONS),
        hidden_biases=_numbers(fields["hidden_biases"], units),
        output_weights=_numbers(fields["output_weights"], units),
        output_bias=float(_numbers(fields["output_bias"])),
    )
    cutoff, vocabulary = float(fields["cutoff"]), fields["hashtag_vocabulary"]
    if (
        fields["encoder"] != MINILM.repository
        or not 0 < cutoff < 1
        or not isinstance(vocabulary, str)
    ):
        raise ValueError("wrong encoder, cut-off or vocabulary")
    return Weights(head, cutoff, tuple(vocabulary.split()))


def _numbers(values: Any, *shape: int) -> Numbers:
    numbers = np.array(values, np.float64)
    # A NaN would compare as under the cut-off, and so call every post clean.
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise ValueError("wrong shape, or not finite")
    return numbers
