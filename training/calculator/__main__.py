"""Fits one of the calculator's readers: `python -m training.calculator READER TRAIN_FOLDER`."""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from scipy.stats import mannwhitneyu

from adapters.models.calculator.heads import DANGERS, LEVELS, Heads
from adapters.models.calculator.network import (
    CHANGES,
    LENDER,
    SHIPPED_WEIGHTS,
    VOCABULARIES,
    vocabulary_of,
)
from core.errors import PolquadError
from training.calculator.bases import PLANS
from training.calculator.lessons import lessons_of
from training.calculator.rows import Row, labelled_rows
from training.calculator.training import batches_of, encoded, train
from training.calculator.vocabulary import write_vocabulary
from training.descent import learning_parameters
from training.encoder import Encoder
from training.export import change_alone, whole_network, write, write_hashes

# New heads start from nothing, and some meet few rows.
_HASTE_OF_HEADS = 8.0
# Rounding is fitted to the layers' inputs on this many rows.
_SAMPLED_ROWS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit a reader. Run it again to resume.")
    parser.add_argument("reader", choices=PLANS)
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS, help="a copy of the weights")
    parser.add_argument("--afresh", action="store_true", help="start from the pretrained base")
    parser.add_argument("--after", type=Path, help="an earlier fit to go on from")
    parser.add_argument("--passes", type=float, default=1)
    parser.add_argument("--again", type=float, default=0, help="more passes, over --files")
    parser.add_argument("--files", nargs="+", default=[], help="those whose names start so")
    parser.add_argument("--rate", type=float, help="the learning rate")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    name, plan, out = options.reader, PLANS[options.reader], options.out
    if not out.is_dir():
        parser.error(f"--out must be a copy of {SHIPPED_WEIGHTS}")
    if options.afresh and name in CHANGES:
        parser.error(f"{name} always starts from english, so leave out --afresh")
    options.fits.mkdir(parents=True, exist_ok=True)
    rows = labelled_rows(options.folder)
    own = [row for row in rows if row.is_english or plan.other_repeats]
    torch.manual_seed(options.seed)
    model = _start(name, out, own, afresh=options.afresh)
    if options.after:
        model.load_state_dict(torch.load(options.after), strict=False)
    haste = _HASTE_OF_HEADS if options.afresh else 0.2 if name in CHANGES else 1.0
    checkpoint = options.fits / f"{name}.checkpoint"
    train(model, lessons_of(rows, options), checkpoint, options.rate or plan.learning_rate, haste)
    torch.save(learning_parameters(model), options.fits / f"{name}.pt")
    batches = batches_of(encoded(model, random.Random(0).sample(own, _SAMPLED_ROWS)))
    sample = ([row.ids for row in batch] for batch in batches)
    network = change_alone(model, out / LENDER) if name in CHANGES else whole_network(model, sample)
    write(network, out / f"{name}.onnx")
    _report(model, [row for row in own if row.is_held_out])


def _start(name: str, weights: Path, rows: Sequence[Row], *, afresh: bool) -> Encoder:
    plan, stem = PLANS[name], weights / VOCABULARIES[name]
    # Readers share a vocabulary, so one that exists is never replaced.
    if afresh and not stem.with_suffix(".steps.npy").exists():
        write_vocabulary(plan.base.fetch(), [row.words for row in rows], stem)
        write_hashes(weights)
    vocabulary = vocabulary_of(weights, stem.name)
    if name in CHANGES:
        model = Encoder.of_file(weights / LENDER, vocabulary)
        model.start_change()
    elif afresh:
        model = Encoder.of_base(plan.base.fetch(), plan.layers, vocabulary)
        model.start_heads(len(Heads._fields), 1)
    else:
        model = Encoder.of_file(weights / f"{name}.onnx", vocabulary)
    model.layers[: plan.frozen_layers].requires_grad_(False)
    return model


def _report(model: Encoder, rows: Sequence[Row]) -> None:
    print("Held-out rows: the AUC of each head, and how many rows it should say yes to")
    batches = batches_of(encoded(model, rows))
    with torch.no_grad():
        logits = [model([row.ids for row in batch])[0] for batch in batches]
    groups: dict[str, list[tuple[Row, dict[str, float]]]] = {}
    for row, heads in zip(rows, torch.cat(logits).tolist(), strict=True):
        name = f"{'written' if row.is_written else 'real'}, {'en' if row.is_english else 'other'}"
        groups.setdefault(name, []).append((row, Heads(*heads)._asdict()))
    for name, group in groups.items():
        print(f"{name} ({len(group)}):", end="")
        for head in (*LEVELS, "political", *DANGERS, "member", "group", "right", "libertarian"):
            no, yes = (
                [it[head] for row, it in group if row.targets.get(head) == n] for n in (0, 1)
            )
            if no and yes:
                auc = mannwhitneyu(yes, no).statistic / len(yes) / len(no)
                print(f" {head} {auc:.3f} ({len(yes)})", end="")
        print()


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
