"""Keeps the model's state after each prompt's fixed opening.

An opening takes about a minute to read and milliseconds to restore. It holds only our own
instructions and examples, so no member's text reaches these files.
"""

import asyncio
import hashlib
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from adapters.models.local.engine import CONTEXT_TOKENS, Engine
from core.errors import ProviderError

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
            engine.build,
            CONTEXT_TOKENS,
        )
        self._loaded: Sequence[int] | None = None

    async def start_with(self, tokens: Sequence[int]) -> None:
        """Have the engine hold a text that starts with these tokens."""
        if self._folder is None:
            await self._engine.read(tokens[:1])
        elif tokens != self._loaded:
            self._loaded = None
            name = hashlib.sha256(repr((self._build, list(tokens))).encode()).hexdigest()[:24]
            if not await self._restore(self._folder, name):
                await self._engine.read(tokens)
                # A full or read-only cache only costs time.
                with suppress(OSError, ProviderError):
                    partial = self._folder / f"{os.getpid()}.partial"
                    await self._engine.save(partial.name)
                    await asyncio.to_thread(_keep, partial, name)
            self._loaded = tokens

    async def _restore(self, folder: Path, name: str) -> bool:
        with suppress(OSError, ProviderError):
            if file := await asyncio.to_thread(_find_whole, folder, name):
                await self._engine.restore(file.name)
                return True
        return False


def _find_whole(folder: Path, name: str) -> Path | None:
    for file in folder.glob(f"{name}.*"):
        if file.suffix == _checksum(file):
            with suppress(OSError):
                file.touch()
            return file
    return None


def _keep(partial: Path, name: str) -> None:
    # Two releases of the engine can report one build and refuse each other's files.
    for refused in partial.parent.glob(f"{name}.*"):
        refused.unlink(missing_ok=True)
    partial.replace(partial.with_name(name + _checksum(partial)))
    newest_first = sorted(partial.parent.iterdir(), key=lambda path: -path.stat().st_mtime)
    for stale in newest_first[_FILES_KEPT:]:
        stale.unlink()


def _checksum(file: Path) -> str:
    return f".{zlib.crc32(file.read_bytes()):08x}"
