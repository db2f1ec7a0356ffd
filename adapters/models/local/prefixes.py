"""Keeps the model's state after each prompt's fixed opening.

An opening takes about a minute to read and milliseconds to restore. It holds only our own
instructions and examples, so no member's text reaches these files.
"""

import contextlib
import hashlib
import os
import zlib
from collections.abc import Sequence
from pathlib import Path

from adapters.models.local.engine import CONTEXT_TOKENS, Engine, llama

# Enough for every prompt of two releases; older files go.
_FILES_KEPT = 40


class Prefixes:
    def __init__(self, engine: Engine, model_file: Path, folder: Path | None) -> None:
        """With no folder, every prefix is read afresh."""
        self._engine = engine
        self._folder = folder
        stat = model_file.stat()
        self._build = (
            model_file.name,
            stat.st_size,
            stat.st_mtime_ns,
            llama.__version__,
            CONTEXT_TOKENS,
        )
        self._loaded: Sequence[int] | None = None

    def start_with(self, tokens: Sequence[int]) -> None:
        """Leave exactly these tokens in sequence 0, and nothing in the others."""
        if tokens == self._loaded:
            self._engine.rewind(len(tokens))
            return
        self._loaded = None
        if self._folder is None:
            self._read(tokens)
            return
        digest = hashlib.sha256(repr((self._build, list(tokens))).encode()).hexdigest()
        file = self._folder / f"{digest[:24]}.state"
        if not self._restore(file):
            self._read(tokens)
            # A full or read-only cache only costs time.
            with contextlib.suppress(OSError):
                self._save(file)
        self._loaded = tokens

    def _read(self, tokens: Sequence[int]) -> None:
        self._engine.rewind()
        self._engine.read({0: tokens})

    def _restore(self, file: Path) -> bool:
        try:
            state = bytearray(file.read_bytes())
        except OSError:
            return False
        with contextlib.suppress(OSError):
            file.touch()
        checksum = state[-4:]
        del state[-4:]
        return bool(state) and checksum == _checksum(state) and self._engine.load_state(state)

    def _save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        state = self._engine.save_state()
        state += _checksum(state)
        partial = file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(state)
        partial.replace(file)
        newest_first = sorted(file.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
        for stale in newest_first[_FILES_KEPT:]:
            stale.unlink()


def _checksum(state: bytearray) -> bytes:
    return zlib.crc32(state).to_bytes(4, "little")
