"""Refits the calculator: `python -m training.calculator TRAIN_FOLDER`."""

import argparse
import random
import sys
from pathlib import Path
from statistics import fmean

import torch
from scipy.stats import mannwhitneyu
from tokenizers import Tokenizer

from adapters.models.calculator.network import SHIPPED_WEIGHTS, Network
from core.chat.policy import DEFAULT_THRESHOLD
from core.errors import PolquadError
from training.calculator.bases import BASES
from training.calculator.corpus import training_rows
from training.calculator.export import export
from training.calculator.sources import SOURCES, read_contrasts, read_source
from training.calculator.training import Calculator, train

_HELD_OUT_ROWS = 1100


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the calculator. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--base", choices=BASES, default="granite")
    parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/fit"))
    parser.add_argument("--rows", type=int, help="fit on this many rows only, for a trial")
    options = parser.parse_args()

    chance = random.Random(0)
    rows = training_rows(options.folder, chance)
    rows = chance.sample(rows, min(options.rows or len(rows), len(rows)))
    print(f"Fitting {options.base} on {len(rows):,} rows.", flush=True)
    base = BASES[options.base].fetch()
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    torch.manual_seed(0)
    model = Calculator(base)
    options.checkpoints.mkdir(parents=True, exist_ok=True)
    train(model, tokenizer, rows, options.checkpoints / f"{options.base}.pt")
    export(model, tokenizer, [row.text for row in rows], options.out)
    _report_held_out(Network(options.out), options.folder)


def _report_held_out(network: Network, folder: Path) -> None:
    print("Held-out rows, calm and hostile: how many, how many flagged, and the AUC")
    for source in SOURCES:
        calm: list[float] = []
        hostile: list[float] = []
        for row in read_source(folder, source, held_out=True)[:_HELD_OUT_ROWS]:
            group = hostile if row.targets.get("hostile", 0) > 0.5 else calm
            group.append(network.read(row.text).score().magnitude)
        line = [f"{source.name:24}"]
        for group in filter(None, (calm, hostile)):
            flagged = sum(magnitude > DEFAULT_THRESHOLD for magnitude in group)
            line.append(f"{len(group):5} {flagged / len(group):6.1%}")
        if calm and hostile:
            line.append(f"{mannwhitneyu(hostile, calm).statistic / len(calm) / len(hostile):6.3f}")
        print(*line)
    pairs = read_contrasts(folder, held_out=True)
    before, after = (
        fmean(network.read(row.text).score().magnitude for row in rows)
        for rows in zip(*pairs, strict=True)
    )
    print(f"{len(pairs)} held-out posts average {before:.1f}, and their civil edits {after:.1f}.")


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
