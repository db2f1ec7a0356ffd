"""Runs the fitted encoder on ONNX Runtime."""

import gzip
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from adapters.models.calculator.reading import Reading
from adapters.models.calculator.spelling import respell
from adapters.models.onnx_session import open_session

SHIPPED_WEIGHTS = Path(__file__).with_name("weights")
MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json.gz"
MAX_TOKENS = 256
_loading = threading.Lock()


@dataclass(frozen=True)
class Parts:
    tokenizer: Any
    session: Any


class Network:
    """Takes cleaned text. Its calls block for milliseconds, and may come from any thread."""

    def __init__(self, folder: Path = SHIPPED_WEIGHTS) -> None:
        self._folder = folder

    def read(self, text: str) -> Reading:
        # One run a text: the quantised model scales a whole tensor at once, so in a shared
        # tensor a message's reading would depend on its neighbours.
        parts = self.load()
        ids = np.array([parts.tokenizer.encode(respell(text)).ids], np.int64)
        return Reading(*parts.session.run(None, {"ids": ids})[0][0].tolist())

    def load(self) -> Parts:
        with _loading:
            return _load(self._folder)


@cache
def _load(folder: Path) -> Parts:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer(gzip.decompress((folder / TOKENIZER_FILE).read_bytes()))
    tokenizer.enable_truncation(MAX_TOKENS)
    return Parts(tokenizer, open_session(folder / MODEL_FILE))
