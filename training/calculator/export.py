"""Writes fitted readers as the files that run without PyTorch.

python -m training.calculator.export TRAIN_FOLDER READER...
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import regex
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from adapters.models.calculator.network import (
    HASHES,
    MOST_TOKENS,
    SHIPPED_WEIGHTS,
    VOCABULARIES,
    hash_line,
)
from training.calculator.bases import PLANS
from training.calculator.rows import Row, labelled_rows
from training.calculator.training import Reader, likelihoods

# Text is read in lower case and without punctuation, and scripts that nothing was fitted on go to
# the language model, so most of a base's pieces are never used.
_KEPT_PIECES = 48_000
_USABLE_PIECE = regex.compile(r"\u2581?[\p{Latin}\p{Cyrillic}\p{N}()]*")
# A number is kept in a byte, but in steps of this share of its row's spread. That leaves the files
# under five bits a number to compress, which keeps the wheel under 100 MB.
_WEIGHT_STEP, _VECTOR_STEP = 0.22, 0.37
# Seven bits cannot overflow on processors without VNNI, so all give one answer.
_MOST_STEPS = 63
# So many of a layer's inputs are far larger than the rest, and would spoil their rounding.
_OUTLIERS = 8
# Rounding is fitted to the layers' inputs on this many rows.
_SAMPLED_ROWS = 500


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, kind: str, *inputs: str | Tensor | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "" if onnx.defs.has(kind) else "com.microsoft"
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def linears(self, inputs: str, moments: Tensor, *layers: nn.Linear) -> Iterator[str]:
        """Layers that read one input, in bytes but for its outliers (Dettmers et al. 2022)."""
        outliers = moments.diagonal().topk(_OUTLIERS).indices
        large = self.add("Gather", inputs, outliers, axis=2)
        rest = self.add("Mul", inputs, torch.ones(len(moments)).index_fill(0, outliers, 0))
        # The operator has one range for all tokens, so each is brought to the same size first.
        size = self.add("ReduceMax", self.add("Abs", rest), np.array([2]))
        rest = self.add("Div", rest, size)
        for layer in layers:
            steps, scales = map(self._constant, _rounded_with_care(layer.weight, moments))
            of_rest = self.add("Mul", self.add("DynamicQuantizeMatMul", rest, steps, scales), size)
            rows = self.add("Cast", self.add("Gather", steps, outliers), to=TensorProto.FLOAT)
            of_large = self.add("MatMul", large, self.add("Mul", rows, scales))
            yield self.add("Sum", of_rest, of_large, layer.bias)

    def exact(self, inputs: str, layer: nn.Linear) -> str:
        return self.add("Add", self.add("MatMul", inputs, layer.weight.T), layer.bias)

    def normed(self, inputs: str, skip: str, norm: nn.LayerNorm) -> str:
        kind = "SkipLayerNormalization"
        return self.add(kind, inputs, skip, norm.weight, norm.bias, epsilon=norm.eps)

    def likelihoods(
        self, states: str, heads: nn.Linear, marker: nn.Linear
    ) -> list[onnx.ValueInfoProto]:
        """The outputs: of the whole text, and of each token."""
        kinds = ("ReduceMean", "ReduceMax")
        pools = (self.add(kind, states, np.array([1]), keepdims=0) for kind in kinds)
        logits = self.exact(self.add("Concat", *pools, axis=1), heads), self.exact(states, marker)
        names = [self.add("Sigmoid", each) for each in logits]
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    def _constant(self, value: Tensor | NDArray[Any]) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else value
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def _scales(matrix: Tensor, share: float) -> Tensor:
    largest = matrix.abs().amax(1, keepdim=True)
    return torch.maximum(share * matrix.std(1, keepdim=True), largest / _MOST_STEPS) + 1e-9


def _rounded_with_care(weight: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
    """As in GPTQ (Frantar et al. 2023), later columns make up for each one's rounding."""
    scales = _scales(weight, _WEIGHT_STEP)
    order = moments.diagonal().argsort(descending=True)
    damped = moments[order][:, order] + 0.01 * moments.diagonal().mean() * torch.eye(len(order))
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(damped.double()))
    shares = torch.linalg.cholesky(inverse, upper=True).float()
    columns = (weight / scales).T[order].contiguous()
    errors = torch.zeros_like(columns)
    for n, column in enumerate(columns):
        wanted = column - shares[:n, n] @ errors[:n]
        columns[n] = wanted.round().clamp(-_MOST_STEPS, _MOST_STEPS)
        errors[n] = (wanted - columns[n]) / shares[n, n]
    return columns[order.argsort()].to(torch.int8), scales.flatten()


def _moments_of_inputs(model: Reader, sample: Sequence[Row]) -> dict[nn.Module, Tensor]:
    moments: dict[nn.Module, Tensor] = {}

    def add(layer: nn.Module, given: tuple[Tensor]) -> None:
        inputs = given[0].flatten(0, 1)
        with torch.autocast("cpu", enabled=False):
            moments[layer] = moments.get(layer, 0) + inputs.float().T @ inputs.float()

    for layer in model.encoder.modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_pre_hook(add)
    likelihoods(model, sample)
    return moments


def network_of(model: Reader, sample: Sequence[Row]) -> onnx.ModelProto:
    """`Reader.forward` for one text, in ONNX Runtime's own fused operators."""
    graph, moments = Graph(), _moments_of_inputs(model, sample)

    def through(inputs: str, *layers: nn.Linear) -> Iterator[str]:
        return graph.linears(inputs, moments[layers[0]], *layers)

    config, embeddings = model.encoder.config, model.encoder.embeddings
    first = config.pad_token_id + 1
    places = embeddings.position_embeddings.weight[first : first + MOST_TOKENS]
    places = places + embeddings.token_type_embeddings.weight[0]
    length = graph.add("Shape", "vectors", start=1, end=2)
    own_places = graph.add("Slice", places[None], np.array([0]), length, np.array([1]))
    states = graph.normed("vectors", own_places, embeddings.LayerNorm)
    for layer in model.encoder.encoder.layer:
        own, joined = layer.attention.self, layer.attention.output
        parts = through(states, own.query, own.key, own.value)
        attended = graph.add("MultiHeadAttention", *parts, num_heads=config.num_attention_heads)
        [mixed] = through(attended, joined.dense)
        states = graph.normed(mixed, states, joined.LayerNorm)
        widened = graph.add("Gelu", *through(states, layer.intermediate.dense))
        [narrowed] = through(widened, layer.output.dense)
        states = graph.normed(narrowed, states, layer.output.LayerNorm)
    outputs = graph.likelihoods(states, model.heads, model.marker)
    shape = [1, "tokens", config.hidden_size]
    made = helper.make_graph(
        graph.nodes,
        "reader",
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, shape)],
        outputs,
        graph.constants,
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(made, opset_imports=versions, ir_version=9)


def write_vocabulary(model: Reader, texts: list[tuple[str, ...]], stem: Path) -> None:
    """`texts` are those fitted on: every piece of theirs stays."""
    layout = json.loads(model.tokenizer.to_str())
    vectors = model.encoder.get_input_embeddings().weight.detach().clone()
    encodings = model.tokenizer.encode_batch(texts, is_pretokenized=True)
    # The special tokens come first, and keep their ids.
    seen = {id_ for each in encodings for id_ in each.ids} | {0, 1, 2, 3}
    if layout["model"]["type"] == "Unigram":
        kept = _kept_pieces(layout["model"]["vocab"], seen)
        layout["model"]["vocab"] = [layout["model"]["vocab"][id_] for id_ in kept]
        vectors = vectors[kept]
    else:
        # Merges name their pieces, so an unusable one is only emptied.
        pieces = ((id_, model.tokenizer.decode([id_])) for id_ in range(len(vectors)))
        vectors[[id_ for id_, piece in pieces if piece != piece.lower() and id_ not in seen]] = 0
    # A post that spells out a special token is only text.
    layout["added_tokens"] = []
    packed = gzip.compress(json.dumps(layout).encode(), mtime=0)
    Path(f"{stem}.tokenizer.json.gz").write_bytes(packed)
    scales = _scales(vectors, _VECTOR_STEP)
    np.save(f"{stem}.steps.npy", (vectors / scales).round().to(torch.int8).numpy())
    np.save(f"{stem}.scales.npy", scales.numpy())


def _kept_pieces(pieces: list[tuple[str, float]], seen: set[int]) -> list[int]:
    usable = (
        id_
        for id_, (piece, _) in enumerate(pieces)
        if id_ not in seen and piece == piece.lower() and _USABLE_PIECE.fullmatch(piece)
    )
    # Single characters first, so that any word can be spelt; then the commonest.
    ranked = sorted(usable, key=lambda id_: (len(pieces[id_][0]) > 1, -pieces[id_][1]))
    return sorted(seen.union(ranked[: _KEPT_PIECES - len(seen)]))


def write_hashes(folder: Path) -> None:
    files = (file for file in sorted(folder.iterdir()) if file.name != HASHES)
    (folder / HASHES).write_text("".join(f"{hash_line(file)}\n" for file in files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("readers", choices=PLANS, nargs="+")
    parser.add_argument("--fits", type=Path, default=Path("build/fit"))
    parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    rows = labelled_rows(options.folder)
    for name in options.readers:
        model = Reader(PLANS[name]).requires_grad_(False)
        model.load_state_dict(torch.load(options.fits / f"{name}.pt"), strict=False)
        own = [row for row in rows if row.is_english or PLANS[name].other_repeats]
        sample = random.Random(0).sample(own, _SAMPLED_ROWS)
        onnx.save(network_of(model, sample), options.out / f"{name}.onnx")
        write_vocabulary(model, [row.words for row in own], options.out / VOCABULARIES[name])
    write_hashes(options.out)


if __name__ == "__main__":
    main()
