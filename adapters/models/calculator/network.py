"""Runs the fitted readers on ONNX Runtime, from files that are checked as they load."""

import gzip
import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adapters.models.calculator.heads import Heads
from adapters.models.onnx_session import open_session
from core.errors import InputError

SHIPPED_WEIGHTS = Path(__file__).with_name("weights")
# As `sha256sum` writes it.
HASHES = "SHA256SUMS"
# Each reader, and the vocabulary that it reads with.
VOCABULARIES = {"quick": "multilingual", "multilingual": "multilingual", "english": "english"}
MOST_TOKENS = 512
_loading = threading.Lock()


@dataclass(frozen=True)
class _Vocabulary:
    tokenizer: Any
    # A piece's vector is its steps times its scale.
    steps: NDArray[np.int8]
    scales: NDArray[np.float32]


class Network:
    """Its calls block for milliseconds, and may come from any thread."""

    def __init__(self, name: str, folder: Path = SHIPPED_WEIGHTS) -> None:
        self._name, self._folder = name, folder

    def read(self, words: Sequence[str]) -> tuple[Heads, list[float]]:
        """The heads, and how likely each word is to be their cause."""
        vocabulary, session = self.load()
        encoding = vocabulary.tokenizer.encode(words, is_pretokenized=True)
        ids = encoding.ids
        # One run a text: in a padded batch, a reading would depend on its neighbours.
        vectors = (vocabulary.steps[ids] * vocabulary.scales[ids])[None]
        heads, of_tokens = session.run(None, {"vectors": vectors})
        causes = [0.0] * len(words)
        for word, likelihood in zip(encoding.word_ids, of_tokens.ravel().tolist(), strict=True):
            if word is not None:
                causes[word] = max(causes[word], likelihood)
        return Heads(*heads.ravel().tolist()), causes

    def load(self) -> tuple[_Vocabulary, Any]:
        with _loading:
            vocabulary = _vocabulary(self._folder, VOCABULARIES[self._name])
            return vocabulary, _session(self._folder, self._name)


@cache
def _vocabulary(folder: Path, name: str) -> _Vocabulary:
    from tokenizers import Tokenizer

    packed = _checked(folder, f"{name}.tokenizer.json.gz").read_bytes()
    tokenizer = Tokenizer.from_buffer(gzip.decompress(packed))
    # What is cut is the post that a reply answers, and never the reply.
    tokenizer.enable_truncation(MOST_TOKENS, direction="left")
    steps, scales = (np.load(_checked(folder, f"{name}.{it}.npy")) for it in ("steps", "scales"))
    return _Vocabulary(tokenizer, steps, scales)


@cache
def _session(folder: Path, name: str) -> Any:
    return open_session(_checked(folder, f"{name}.onnx"))


def hash_line(file: Path) -> str:
    with file.open("rb") as content:
        return f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {file.name}"


def _checked(folder: Path, name: str) -> Path:
    """A damaged file would still run, and call every post clean."""
    file = folder / name
    if not (file.is_file() and hash_line(file) in listed_hashes(folder).splitlines()):
        raise InputError(f"The calculator's file {file} is damaged. Install polquad-bot again.")
    return file


def listed_hashes(folder: Path) -> str:
    return (folder / HASHES).read_text(encoding="ascii", errors="replace")
