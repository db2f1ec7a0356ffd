"""Refits the editor: `python -m training.editor TRAIN_FOLDER`."""

import argparse
import random
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer

from adapters.models.local.catalogue import DEFAULT, EDITOR
from core.errors import PolquadError
from training.editor.lessons import read_lessons
from training.editor.sheets import pack
from training.editor.training import save, train, with_new_adapter


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the editor. Run it again to resume.")
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("--out", type=Path, default=EDITOR)
    parser.add_argument("--checkpoints", type=Path, default=Path("build/fit"))
    options = parser.parse_args()

    chance = random.Random(0)
    lessons = list(read_lessons(options.folder, chance))
    base = DEFAULT.checkpoint.fetch(options.checkpoints / DEFAULT.name)
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    sheets = list(pack(lessons, lambda text: tokenizer.encode(text).ids, chance))
    tokens = sum(len(sheet.tokens) for sheet in sheets)
    print(f"Fitting on {len(lessons):,} posts, in {tokens:,} tokens.", flush=True)
    torch.manual_seed(0)
    model = with_new_adapter(DEFAULT, base)
    train(model, sheets, options.checkpoints / "editor.pt")
    save(model, options.out)


if __name__ == "__main__":
    try:
        main()
    except PolquadError as error:
        sys.exit(str(error))
