"""Fits mode 2's side classifier: `python -m training.steering OPINIONS CHAT`.

Both files are JSON Lines with `text`. OPINIONS also has `side` (l or r) and `topic`, as TwinViews
does. CHAT is talk that takes no side.
"""

import json
import zlib
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import typer
from torch import nn

from adapters.models.encoder import DIMENSIONS, SentenceEncoder
from adapters.models.steering import SIDE_WEIGHTS, Head, Numbers, Vectors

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
    torch.manual_seed(0)
    inputs, targets = torch.tensor(vectors), torch.tensor(labels, dtype=torch.float32)
    hidden, output = nn.Linear(DIMENSIONS, _UNITS), nn.Linear(_UNITS, 1)
    model = nn.Sequential(nn.Dropout(_INPUT_DROPOUT), hidden, nn.ReLU(), output, nn.Flatten(0))
    optimiser = torch.optim.AdamW(model.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for rows in torch.randint(len(labels), (_STEPS, _BATCH_ROWS)):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(
            model(inputs[rows]), targets[rows]
        ).backward()
        optimiser.step()
        schedule.step()
    learned = (hidden.weight, hidden.bias, output.weight[0], output.bias)
    return Head(*(np.round(each.tolist(), _DECIMALS) for each in learned))


def _first_rows(file: Path, count: int) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, count)]


if __name__ == "__main__":
    typer.run(fit)
