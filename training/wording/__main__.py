"""Fits the reader of wording, and writes its file: `python -m training.wording TRAIN_FOLDER`."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import torch
from scipy.stats import mannwhitneyu
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from adapters.models.calculator.network import LENDER, SHIPPED_WEIGHTS, WORDING, vocabulary_of
from adapters.models.calculator.wording import HEADS
from core.errors import PolquadError
from training.calculator.rows import Words
from training.descent import descend
from training.encoder import Encoder
from training.export import change_alone, write
from training.wording.rows import Row, civil_pairs, labelled_rows, varied

_BATCH_ROWS = 24
_PAIRS_A_PASS = 120
_LEARNING_RATE = 1e-3
_EMPHASIS = torch.tensor([{"biased": 3.0, "L": 1.5, "S": 1.5}.get(head, 1.0) for head in HEADS])
# A word's part in a slant is rare and exact. A technique of the whole text marks every word.
_EMPHASIS_OF_WORDS = torch.tensor(
    [{"biased": 14.0}.get(head, 5.0 if head in "BLNEQ" else 1.0) for head in HEADS]
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the wording heads. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--passes", type=int, default=3)
    options = parser.parse_args()

    rows, chance = labelled_rows(options.folder), random.Random(0)
    taught, pairs = [it for it in rows if not it.is_held_out], civil_pairs(options.folder, rows)
    pairs = [pair for pair in pairs if not any(row.is_held_out for row in pair)]
    batches: list[Sequence[Row]] = []
    for number in range(options.passes):
        # News is the harder to learn, so a third of the posts sit out each pass.
        own = [it for n, it in enumerate(taught) if it.is_written or (n + number) % 3]
        civil = [row for pair in chance.sample(pairs, _PAIRS_A_PASS) for row in pair]
        lessons = list(varied(own + civil, chance))
        batches += _batches(chance.sample(lessons, len(lessons)))
    torch.manual_seed(0)
    model = Encoder.of_file(options.out / LENDER, vocabulary_of(options.out, "english"))
    model.start_heads(len(HEADS), len(HEADS))
    model.start_change()
    options.fits.mkdir(parents=True, exist_ok=True)
    descend(
        model,
        batches,
        partial(_loss, model),
        options.fits / f"{WORDING}.checkpoint",
        learning_rate=_LEARNING_RATE,
        weight_decay=0.01,
        checkpoint_steps=100,
    )
    write(change_alone(model, options.out / LENDER), options.out / f"{WORDING}.onnx")
    _report(model, [row for row in rows if row.is_held_out])


def _batches(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    return (rows[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS))


def _logits(model: Encoder, rows: Sequence[Row]) -> tuple[Tensor, Tensor, list[Words]]:
    """Of the rows and of their tokens, with the marks that each token should have."""
    tokenizer = model.vocabulary.tokenizer
    encodings = [tokenizer.encode(row.pieces, is_pretokenized=True) for row in rows]
    marks = [
        () if piece is None else row.marks[piece]
        for row, encoding in zip(rows, encodings, strict=True)
        for piece in encoding.word_ids
    ]
    of_rows, of_tokens = model([encoding.ids for encoding in encodings])
    return of_rows, of_tokens, marks


def _loss(model: Encoder, rows: Sequence[Row]) -> Tensor:
    def errors(logits: Tensor, wanted: Sequence[Words]) -> Tensor:
        targets = torch.tensor([[head in each for head in HEADS] for each in wanted]).float()
        return binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(0)

    of_rows, of_tokens, marks = _logits(model, rows)
    wanted = [row.heads for row in rows]
    return errors(of_rows, wanted) @ _EMPHASIS + errors(of_tokens, marks) @ _EMPHASIS_OF_WORDS


def _report(model: Encoder, rows: Sequence[Row]) -> None:
    print("Held-out rows: the AUC of each head, and how many rows it should say yes to")
    with torch.no_grad():
        logits = torch.cat([_logits(model, batch)[0] for batch in _batches(rows)])
    for head, said in zip(HEADS, logits.T, strict=True):
        wanted = torch.tensor([head in row.heads for row in rows])
        if wanted.any():
            yes, no = said[wanted], said[~wanted]
            print(f"{head} {mannwhitneyu(yes, no).statistic / len(yes) / len(no):.3f} ({len(yes)})")


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
