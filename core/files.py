"""Replaces a file whole or not at all, whatever fails on the way."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(file: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft, which takes the file's place if the block ends well."""
    target = file.resolve()
    # It keeps the suffix, by which some libraries choose a format.
    draft = target.with_name(f".partial-{secrets.token_hex(4)}{target.suffix}")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        if target.is_file() and not private:
            shutil.copymode(target, draft)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        # SQLite may leave files of its own beside it.
        for leftover in draft.parent.glob(f"{draft.stem}*"):
            leftover.unlink()


def write_whole(file: Path, text: str, *, private: bool = False) -> None:
    with replacing(file, private=private) as draft:
        draft.write_text(text, encoding="utf-8")
