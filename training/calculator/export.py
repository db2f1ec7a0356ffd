"""Writes a fitted model as the small files that run without PyTorch."""

import gzip
import json
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer
from torch import Tensor, nn

from adapters.models.calculator.network import MAX_TOKENS, MODEL_FILE, TOKENIZER_FILE
from adapters.models.calculator.spelling import respell
from training.calculator.training import Calculator

# The multilingual vocabulary is nine tenths of the model. Text is read in lower case, and
# scripts that nothing was fitted on go to the language model, so most of it is never used.
_KEPT_PIECES = 80_000
_USABLE_PIECE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Common}\p{Inherited}]+")
_EVENING = 0.7
_EVENING_TEXTS = 200


class _Embedding(nn.Module):  # type: ignore[misc]
    """Eight bits a number, with a scale for each piece."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.scales = vectors.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.steps = (vectors / self.scales).round().to(torch.int8)

    def forward(self, ids: Tensor) -> Tensor:
        return self.steps[ids].float() * self.scales[ids]


class _Evened(nn.Module):  # type: ignore[misc]
    """The same layer, with its inputs centred and scaled alike before they are rounded.

    A few inputs are far larger than the rest, and would take up all of the eight bits.
    """

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        centre = inputs.mean(0)
        spread = (inputs - centre).abs().amax(0).clamp(min=1e-3) ** _EVENING
        self.centre, self.scale, self.layer = centre, 1 / spread, layer
        layer.bias.data += layer.weight.data @ centre
        layer.weight.data *= spread

    def forward(self, inputs: Tensor) -> Tensor:
        return self.layer((inputs - self.centre) * self.scale)


class _Likelihoods(nn.Module):  # type: ignore[misc]
    def __init__(self, model: Calculator) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor) -> Tensor:
        return self.model(ids, torch.ones_like(ids, dtype=torch.float32)).sigmoid()


def export(model: Calculator, tokenizer: Tokenizer, texts: Sequence[str], folder: Path) -> None:
    """`texts` are those fitted on: every piece of theirs stays in the vocabulary."""
    _even_out(model, tokenizer, texts[:_EVENING_TEXTS])
    layout = json.loads(tokenizer.to_str())
    vectors = model.encoder.get_input_embeddings().weight.detach()
    if layout["model"]["type"] == "Unigram":
        pieces = layout["model"]["vocab"]
        seen = {id_ for each in tokenizer.encode_batch([*map(respell, texts)]) for id_ in each.ids}
        kept = _kept_pieces(pieces, seen)
        layout["model"]["vocab"] = [pieces[id_] for id_ in kept]
        # The special tokens that are used come first in the vocabulary, and keep their ids.
        layout["added_tokens"] = []
        vectors = vectors[kept]
    model.encoder.set_input_embeddings(_Embedding(vectors))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / TOKENIZER_FILE).write_bytes(gzip.compress(json.dumps(layout).encode(), mtime=0))
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch, MODEL_FILE)
        torch.onnx.export(
            _Likelihoods(model).eval(),
            (torch.tensor([[0, 5, 6, 7, 2]]),),
            exact,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            dynamo=False,
        )
        # Seven-bit weights cannot overflow on processors without VNNI, so all give one answer.
        quantize_dynamic(
            exact,
            folder / MODEL_FILE,
            op_types_to_quantize=["MatMul"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )


def _even_out(model: Calculator, tokenizer: Tokenizer, texts: Sequence[str]) -> None:
    seen: defaultdict[str, list[Tensor]] = defaultdict(list)
    hooks = [
        layer.register_forward_pre_hook(lambda _, given, name=name: seen[name].append(given[0][0]))
        for name, layer in model.encoder.named_modules()
        if name.endswith(("query", "key", "value", "intermediate.dense"))
    ]
    with torch.no_grad():
        for text in texts:
            _Likelihoods(model)(torch.tensor([tokenizer.encode(respell(text)).ids[:MAX_TOKENS]]))
    for hook in hooks:
        hook.remove()
    for name, inputs in seen.items():
        evened = _Evened(model.encoder.get_submodule(name), torch.cat(inputs))
        model.encoder.set_submodule(name, evened)


def _kept_pieces(pieces: list[tuple[str, float]], seen: set[int]) -> list[int]:
    usable = (
        id_
        for id_, (piece, _) in enumerate(pieces)
        if id_ not in seen and piece == piece.lower() and _USABLE_PIECE.fullmatch(piece)
    )
    # Single characters first, so that any word can be spelt; then the commonest.
    ranked = sorted(usable, key=lambda id_: (len(pieces[id_][0]) > 1, -pieces[id_][1]))
    return sorted(seen.union(ranked[: _KEPT_PIECES - len(seen)]))
