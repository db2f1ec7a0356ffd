"""The sentence encoder: MiniLM, quantised, on ONNX Runtime."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adapters.models.hub import Pinned
from adapters.models.onnx_session import open_session

MINILM = Pinned(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    },
)
DIMENSIONS = 384
_MAX_TOKENS = 256
_loading = threading.Lock()


class SentenceEncoder:
    """Downloads 23 MB on first use. Its calls block, and may come from any thread."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        with _loading:
            tokenizer, session = _load()
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # One run a text: the quantised model scales a whole tensor at once, so in a shared
        # tensor a message's vector would depend on its neighbours.
        for row, encoding in enumerate(tokenizer.encode_batch(list(texts))):
            ids = np.array([encoding.ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vectors = self.embed([text, *others])
        return [float(vectors[0] @ other) for other in vectors[1:]]

    def similarity(self, first: str, second: str) -> float:
        return self.similarities(first, [second])[0]


@cache
def _load() -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    folder = MINILM.fetch()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, open_session(folder / "onnx/model_quantized.onnx")
