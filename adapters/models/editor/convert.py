"""Adds the editor's change to its base, and writes the sum in CTranslate2's form.

CTranslate2's own converter needs PyTorch.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.common_spec import Activation
from numpy.typing import NDArray

from adapters.models.editor.base import CHANGE, END, Pieces
from adapters.models.safetensors import read_tensors

# BART never uses its first two places.
FIRST_PLACE = 2
# Every matrix is held in memory until all are rounded to bytes.
_BEFORE_BYTES = np.float16


def read_change(file: Path) -> dict[str, NDArray[np.float32]]:
    """The file has each matrix as whole steps, and the size of a step."""
    with np.load(file) as saved:
        return {it: saved[it] * saved[f"{it}.step"] for it in saved if not it.endswith(".step")}


class _Weights:
    def __init__(self, base: Path, change: Path) -> None:
        self.tensors = read_tensors(base / "model.safetensors")
        self._change = read_change(change)

    def linear(self, spec: Any, *names: str) -> None:
        """Several layers are joined into one."""
        spec.weight = np.concatenate([self._changed(name) for name in names], dtype=_BEFORE_BYTES)
        spec.bias = np.concatenate([self.tensors[f"{name}.bias"] for name in names])

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (self.tensors[f"{name}.{it}"] for it in ("weight", "bias"))

    def attention(self, spec: Any, name: str, *joined: str) -> None:
        for linear, parts in zip(spec.linear, (*joined, "out"), strict=True):
            self.linear(linear, *(f"{name}.{part}_proj" for part in parts.split()))
        self.norm(spec.layer_norm, f"{name}_layer_norm")

    def _changed(self, name: str) -> NDArray[np.float32]:
        weight = self.tensors[f"{name}.weight"]
        if f"{name}.lora_A" not in self._change:
            return weight
        up, down = (self._change[f"{name}.lora_{it}"] for it in "BA")
        return np.asarray(weight + up @ down, np.float32)


def write_editor(base: Path, out: Path, change: Path = CHANGE) -> None:
    config, weights = json.loads((base / "config.json").read_bytes()), _Weights(base, change)
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    vectors = weights.tensors["model.decoder.embed_tokens.weight"]
    for table in (spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection):
        table.weight = vectors.astype(_BEFORE_BYTES)
    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.scale_embeddings = False
        places = weights.tensors[f"{name}.embed_positions.weight"]
        half.position_encodings.encodings = places[FIRST_PLACE:]
        weights.norm(half.layernorm_embedding, f"{name}.layernorm_embedding")
        for number, layer in enumerate(half.layer):
            own = f"{name}.layers.{number}"
            weights.attention(layer.self_attention, f"{own}.self_attn", "q k v")
            if half is spec.decoder:
                weights.attention(layer.attention, f"{own}.encoder_attn", "q", "k v")
            weights.linear(layer.ffn.linear_0, f"{own}.fc1")
            weights.linear(layer.ffn.linear_1, f"{own}.fc2")
            weights.norm(layer.ffn.layer_norm, f"{own}.final_layer_norm")
    tokenizer = Pieces(base).tokenizer
    vocabulary = list(map(tokenizer.id_to_token, range(len(vectors))))
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.decoder_start_token = END
    spec.validate()
    spec.optimize("int8_float32")
    out.mkdir()
    spec.save(str(out))
    tokenizer.save(str(out / "tokenizer.json"))
