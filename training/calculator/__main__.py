"""Fits one of the calculator's readers: `python -m training.calculator READER TRAIN_FOLDER`."""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from scipy.stats import mannwhitneyu

from adapters.models.calculator.heads import DANGERS, LEVELS
from core.errors import PolquadError
from training.calculator.bases import PLANS, Plan
from training.calculator.rows import Row, civil_opinions, labelled_rows, presumed_calm
from training.calculator.training import Reader, likelihoods, train
from training.calculator.variations import varied
from training.descent import learning_parameters

# They repeat one another.
_OPINION_SHARE = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit a reader. Run it again to resume.")
    parser.add_argument("reader", choices=PLANS)
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--passes", type=float, default=2)
    parser.add_argument("--written", type=float, default=0, help="more passes, of written rows")
    parser.add_argument("--files", nargs="+", default=[""], help="only those whose names start so")
    parser.add_argument("--after", type=Path, help="an earlier fit to go on from")
    parser.add_argument("--rate", type=float, help="the learning rate")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    plan, chance = PLANS[options.reader], random.Random(options.seed)
    rows = labelled_rows(options.folder)
    torch.manual_seed(options.seed)
    model = Reader(plan)
    if options.after:
        model.load_state_dict(torch.load(options.after), strict=False)
    options.fits.mkdir(parents=True, exist_ok=True)
    taught = [row for row in rows if not row.is_held_out]
    lessons = _lessons(taught, plan, options.passes, chance)
    again = [it for it in taught if it.is_written and it.source.startswith(tuple(options.files))]
    lessons += _lessons(again, plan, options.written, chance)
    for source, share in ((presumed_calm, plan.chat_share), (civil_opinions, _OPINION_SHARE)):
        more = [row for row in source(options.folder, rows) if not row.is_held_out]
        lessons += chance.choices(more, k=int(len(more) * share * options.passes))
    checkpoint = options.fits / f"{options.reader}.checkpoint"
    train(model, lessons, checkpoint, options.rate or plan.learning_rate)
    torch.save(learning_parameters(model), options.fits / f"{options.reader}.pt")
    _report(model, [it for it in rows if it.is_held_out and (it.is_english or plan.other_repeats)])


def _lessons(rows: Sequence[Row], plan: Plan, passes: float, chance: random.Random) -> list[Row]:
    lessons = []
    for is_english, share in ((True, plan.english_share), (False, plan.other_repeats)):
        own, left = [row for row in rows if row.is_english == is_english], share * passes
        # Grave posts are rare.
        own += [row for row in own if row.is_grave]
        while left > 0:
            lessons += [row for row in varied(own, chance) if chance.random() < left]
            left -= 1
    return lessons


def _report(model: Reader, rows: Sequence[Row]) -> None:
    print("Held-out rows: the AUC of each head, and how many rows it should say yes to")
    groups: dict[str, list[tuple[Row, dict[str, float]]]] = {}
    for row, heads in zip(rows, likelihoods(model, rows), strict=True):
        name = f"{'written' if row.is_written else 'real'}, {'en' if row.is_english else 'other'}"
        groups.setdefault(name, []).append((row, heads._asdict()))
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
