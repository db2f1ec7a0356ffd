"""Fits a reader's heads to labelled rows."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from adapters.models.calculator.heads import Heads
from training.calculator.rows import Row
from training.descent import descend
from training.encoder import Encoder

_EMPHASIS = {"contempt": 4.0, "sharp": 1.5, "abuse": 2.0, "threat": 3.0, "at_risk": 3.0}
_EMPHASIS |= {"doxxing": 3.0, "opinion": 0.7, "figure": 0.5, "side": 0.5}
_EMPHASIS_OF_MARKS = 3.0
# Few rows take a side, so the heads learn first who takes none. This asks which side it was.
_EMPHASIS_OF_SIDES = 2.5
_SIDES = [
    [Heads._fields.index(head) for head in side]
    for side in (("left", "libertarian"), ("right", "authoritarian"))
]
_ROW_TOKENS, _BATCH_TOKENS = 112, 1200


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    # -1 where there is nothing to learn.
    targets: list[float]
    marks: list[float]


def encoded(model: Encoder, rows: Sequence[Row]) -> Iterator[Encoded]:
    texts = [row.as_read for row in rows]
    encodings = model.vocabulary.tokenizer.encode_batch(texts, is_pretokenized=True)
    for row, text, encoding in zip(rows, texts, encodings, strict=True):
        own = [-1.0] * len(row.words) if row.marks is None else [*map(float, row.marks)]
        marks = [-1.0] * (len(text) - len(own)) + own
        yield Encoded(
            encoding.ids,
            [row.targets.get(head, -1.0) for head in Heads._fields],
            [-1.0 if word is None else marks[word] for word in encoding.word_ids],
        )


def batches_of(items: Iterable[Encoded]) -> Iterator[list[Encoded]]:
    batch: list[Encoded] = []
    for item in items:
        if sum(len(each.ids) for each in batch) >= _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(item)
    yield batch


def train(model: Encoder, rows: Sequence[Row], checkpoint: Path, rate: float, haste: float) -> None:
    """The heads learn `haste` times as fast as the rest."""
    short = [each for each in encoded(model, rows) if len(each.ids) <= _ROW_TOKENS]
    random.Random(0).shuffle(short)
    batches = list(batches_of(short))
    print(f"{len(short):,} rows, in {len(batches):,} steps.", flush=True)
    descend(
        model,
        batches,
        partial(_loss, model),
        checkpoint,
        learning_rate=rate,
        weight_decay=0.01,
        checkpoint_steps=100,
        haste=dict.fromkeys(("heads", "marker"), haste),
    )


def _loss(model: Encoder, rows: Sequence[Encoded]) -> Tensor:
    def errors(logits: Tensor, targets: Tensor) -> Tensor:
        each = binary_cross_entropy_with_logits(logits, targets.clamp(min=0), reduction="none")
        return each * (targets >= 0)

    heads, marks = model([row.ids for row in rows])
    targets = torch.tensor([row.targets for row in rows])
    emphasis = torch.tensor([_EMPHASIS.get(head, 1.0) for head in Heads._fields])
    of_marks = errors(marks[:, 0], torch.tensor([mark for row in rows for mark in row.marks]))
    one, other = _SIDES
    gap = targets[:, other] - targets[:, one]
    taken = (gap > 0).float().where(gap.abs() > 0.5, -1)
    of_sides = errors(heads[:, other] - heads[:, one], taken).sum(1)
    of_rows = errors(heads, targets) @ emphasis + _EMPHASIS_OF_SIDES * of_sides
    return of_rows.mean() + _EMPHASIS_OF_MARKS * of_marks.mean()
