"""Refits the editor: `python -m training.editor TRAIN_FOLDER`."""

import argparse
import sys
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file

from adapters.models.editor.base import BART, CHANGE, Pieces
from core.errors import PolquadError
from training.descent import descend
from training.editor.lessons import read_lessons
from training.editor.network import Bart, load, save
from training.editor.training import batches_of, encoded, loss_of


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the editor. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--out", type=Path, default=CHANGE)
    parser.add_argument("--after", type=Path, help="a change to go on from")
    parser.add_argument("--sheets", nargs="+", default=["*"], help="such as 'light-*'")
    parser.add_argument("--rate", type=float, default=1e-3, help="the learning rate")
    options = parser.parse_args()

    lessons = [
        it
        for it in read_lessons(options.folder)
        if not it.is_held_out and any(fnmatch(it.sheet, each) for each in options.sheets)
    ]
    torch.manual_seed(0)
    base = BART.fetch()
    pieces, model = Pieces(base), Bart(load_file(base / "model.safetensors"))
    if options.after:
        load(model, options.after)
    print(f"Fitting on {len(lessons):,} lessons.", flush=True)
    options.fits.mkdir(parents=True, exist_ok=True)
    descend(
        model,
        batches_of(encoded(each, pieces) for each in lessons),
        partial(loss_of, model),
        options.fits / "editor.checkpoint",
        learning_rate=options.rate,
        weight_decay=0.0,
        checkpoint_steps=25,
    )
    save(model, options.out)


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
