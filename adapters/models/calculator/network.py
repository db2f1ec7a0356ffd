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
# Each of these holds only its change to the lender, and takes every other number from that file.
CHANGES = JUDGEMENT, WORDING = "judgement", "wording"
LENDER = "english.onnx"
# Each reader, and the vocabulary that it reads with.
VOCABULARIES = dict.fromkeys(("quick", "multilingual"), "multilingual")
VOCABULARIES |= dict.fromkeys(("english", *CHANGES), "english")
MOST_TOKENS = 512
_loading = threading.Lock()


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Any
    # A piece's vector is its steps times its scale.
    steps: NDArray[np.int8]
    scales: NDArray[np.float32]

    def vectors(self, ids: Sequence[int]) -> NDArray[np.float32]:
        return self.steps[ids] * self.scales[ids]


class Network:
    """Its calls block for milliseconds, and may come from any thread."""

    def __init__(self, name: str, folder: Path = SHIPPED_WEIGHTS) -> None:
        self._name, self._folder = name, folder

    def read(self, words: Sequence[str]) -> tuple[Heads, list[float]]:
        """The heads, and how likely each word is to be their cause."""
        heads, of_words = self.run(words)
        return Heads(*heads), of_words[:, 0].tolist()

    def run(self, words: Sequence[str]) -> tuple[list[float], NDArray[np.float32]]:
        """The likelihoods for the whole text, and a row of them for each word."""
        vocabulary, session = self.load()
        encoding = vocabulary.tokenizer.encode(words, is_pretokenized=True)
        # One run a text: in a padded batch, a reading would depend on its neighbours.
        heads, [of_tokens] = session.run(None, {"vectors": vocabulary.vectors(encoding.ids)[None]})
        # The last row takes the tokens that belong to no word.
        of_words = np.zeros((len(words) + 1, of_tokens.shape[1]), np.float32)
        np.maximum.at(of_words, [-1 if it is None else it for it in encoding.word_ids], of_tokens)
        return heads.ravel().tolist(), of_words[:-1]

    def load(self) -> tuple[Vocabulary, Any]:
        with _loading:
            vocabulary = vocabulary_of(self._folder, VOCABULARIES[self._name])
            return vocabulary, _session(self._folder, self._name)


@cache
def vocabulary_of(folder: Path, name: str) -> Vocabulary:
    from tokenizers import Tokenizer

    packed = checked(folder, f"{name}.tokenizer.json.gz").read_bytes()
    tokenizer = Tokenizer.from_buffer(gzip.decompress(packed))
    # What is cut is the post that a reply answers, and never the reply.
    tokenizer.enable_truncation(MOST_TOKENS, direction="left")
    steps, scales = (np.load(checked(folder, f"{name}.{it}.npy")) for it in ("steps", "scales"))
    return Vocabulary(tokenizer, steps, scales)


@cache
def _session(folder: Path, name: str) -> Any:
    if name in CHANGES:
        checked(folder, LENDER)
    return open_session(checked(folder, f"{name}.onnx"))


def hash_line(file: Path) -> str:
    with file.open("rb") as content:
        return f"{hashlib.file_digest(content, 'sha256').hexdigest()}  {file.name}"


def checked(folder: Path, name: str) -> Path:
    """A damaged file would still run, and call every post clean."""
    file = folder / name
    if not (file.is_file() and hash_line(file) in listed_hashes(folder).splitlines()):
        raise InputError(f"The calculator's file {file} is damaged. Install polquad-bot again.")
    return file


def listed_hashes(folder: Path) -> str:
    return (folder / HASHES).read_text(encoding="ascii", errors="replace")
