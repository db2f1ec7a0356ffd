"""Fits mode 2's side classifier: `python -m adapters.models.steering.fit OPINIONS CHAT`.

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
from adapters.models.screen.fitting.training import train_head
from adapters.models.screen.weights import Weights, write_weights
from adapters.models.steering.steerer import SIDE_WEIGHTS

_OPINIONS, _CHAT = 2000, 1000
_HOLD_OUT_ONE_TOPIC_IN = 5


def fit(opinions: Path, chat: Path, out: Path = SIDE_WEIGHTS) -> None:
    encoder, rows = SentenceEncoder(), _first_rows(opinions, _OPINIONS)
    vectors = encoder.embed([row["text"] for row in rows])
    is_right = np.array([row["side"] == "r" for row in rows])
    held = np.array([zlib.crc32(r["topic"].encode()) % _HOLD_OUT_ONE_TOPIC_IN == 0 for r in rows])
    # A head that has seen only sides finds one in everything, and 0.5 would not mean neutral.
    sideless = encoder.embed([row["text"] for row in _first_rows(chat, _CHAT)])
    labels = np.concatenate([is_right[~held], np.full(len(sideless), 0.5)])
    head = train_head(np.vstack([vectors[~held], sideless]), labels, np.ones_like(labels), seed=0)
    write_weights(Weights(head, 0.5, ()), out)
    hits = (head.likelihoods(vectors[held]) > 0.5) == is_right[held]
    print(f"Fitted on {len(labels)} rows. Right on {hits.mean():.1%} of {len(hits)} held out.")


def _first_rows(file: Path, count: int) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


if __name__ == "__main__":
    typer.run(fit)
