"""Whether one English text follows from another, by a small cross-encoder.

Its maker's pinned files have no ONNX export, and six RoBERTa layers are a few lines of NumPy.
"""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adapters.models.hub import Pinned
from adapters.models.safetensors import read_tensors

NLI = Pinned(
    "cross-encoder/nli-MiniLM2-L6-H768",
    "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    {
        "tokenizer.json": "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6",
        "model.safetensors": "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35",
    },
)
_LAYERS, _HEADS, _MAX_TOKENS = 6, 12, 512
# RoBERTa counts positions from after its padding token.
_FIRST_POSITION = 2
_ENTAILED = 1

States = NDArray[np.float32]


class CrossEncoder:
    """Downloads 330 MB on first use. Its calls block, and may come from any thread."""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._tokenizer: Any = None
        self._weights: dict[str, States] = {}

    def _load(self) -> None:
        from tokenizers import Tokenizer

        with self._loading:
            if not self._weights:
                folder = NLI.fetch()
                self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
                self._tokenizer.no_padding()
                self._tokenizer.enable_truncation(_MAX_TOKENS)
                self._weights = read_tensors(folder / "model.safetensors")

    def entailment(self, premise: str, claim: str) -> float:
        from scipy.special import softmax

        self._load()
        states = self._embed(self._tokenizer.encode(premise, claim).ids)
        for layer in range(_LAYERS):
            states = self._layer(f"roberta.encoder.layer.{layer}", states)
        summary = np.tanh(self._dense("classifier.dense", states[0]))
        return float(softmax(self._dense("classifier.out_proj", summary))[_ENTAILED])

    def _embed(self, ids: list[int]) -> States:
        words, places, kinds = (
            self._weights[f"roberta.embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        states = words[ids] + places[_FIRST_POSITION:][: len(ids)] + kinds[0]
        return self._normalised("roberta.embeddings", states)

    def _layer(self, name: str, states: States) -> States:
        from scipy.special import ndtr, softmax

        queries, keys, values = (
            np.stack(np.split(self._dense(f"{name}.attention.self.{part}", states), _HEADS, 1))
            for part in ("query", "key", "value")
        )
        attention = softmax(queries @ keys.mT / keys.shape[-1] ** 0.5, axis=-1)
        states = self._added(f"{name}.attention.output", np.hstack(attention @ values), states)
        wide = self._dense(f"{name}.intermediate.dense", states)
        return self._added(f"{name}.output", wide * ndtr(wide), states)

    def _added(self, name: str, change: States, states: States) -> States:
        return self._normalised(name, states + self._dense(f"{name}.dense", change))

    def _dense(self, name: str, states: States) -> States:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, name: str, states: States) -> States:
        centred = states - states.mean(-1, keepdims=True)
        scaled: States = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-5)
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * scale + shift
