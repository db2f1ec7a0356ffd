"""Refits the editor: `python -m training.editor TRAIN_FOLDER`."""

import argparse
import random
import sys
from dataclasses import replace
from pathlib import Path

import torch

from adapters.models.editor.base import CHANGE
from core.errors import PolquadError
from training.descent import learning_parameters
from training.editor.lessons import NOTHING, read_lessons
from training.editor.training import new_model, save, train

# Such a post is cheap to find, and teaches no editing.
_SHARE_WITH_NO_POINT = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the editor. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--out", type=Path, default=CHANGE)
    parser.add_argument("--after", type=Path, help="a first fit, which now learns the grades")
    parser.add_argument("--share", type=float, default=1, help="of the lessons with no grades")
    parser.add_argument("--rate", type=float, default=1.5e-3, help="the learning rate")
    options = parser.parse_args()

    chance = random.Random(bool(options.after))
    torch.manual_seed(0)
    model = new_model()
    lessons = [it for it in read_lessons(options.folder) if not it.is_held_out]
    if options.after:
        model.load_state_dict(torch.load(options.after), strict=False)
    else:
        lessons = [replace(it, attempts=()) for it in lessons if not it.is_for_practice]
    lessons = [
        it
        for it in lessons
        if it.attempts
        or chance.random() < options.share * (_SHARE_WITH_NO_POINT if it.edit == NOTHING else 1)
    ]
    print(f"Fitting on {len(lessons):,} posts.", flush=True)
    options.fits.mkdir(parents=True, exist_ok=True)
    name = "editor-graded" if options.after else "editor"
    train(model, lessons, options.fits / f"{name}.checkpoint", options.rate)
    torch.save(learning_parameters(model), options.fits / f"{name}.pt")
    save(model, options.out)


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
