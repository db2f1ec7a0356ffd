"""The readers' network in PyTorch, with the numbers of a pretrained base or of a shipped file."""

import json
from collections.abc import Iterable, Sequence
from operator import add
from pathlib import Path
from typing import Self

import onnx
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from adapters.models.calculator.network import MOST_TOKENS, Vocabulary

NORM = "LayerNormalization"
# A layer's parts, as a base's file names them.
_LINEARS = (
    *(f"attention.self.{part}" for part in ("query", "key", "value")),
    *(f"{part}.dense" for part in ("attention.output", "intermediate", "output")),
)
_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")
_RANK, _CHANGED_LAYERS = 16, 8
# Emulated, it is far slower than full precision.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Linear(nn.Module):  # type: ignore[misc]
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias)
        self.change = nn.ParameterList()

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = functional.linear(inputs, self.weight, self.bias)
        if not self.change:
            return outputs
        down, up = self.change
        return torch.addmm(outputs, inputs @ down, up)


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, linears: Iterable[Linear], norms: Iterable[nn.LayerNorm]) -> None:
        super().__init__()
        self.query, self.key, self.value, self.joining, self.widening, self.narrowing = linears
        self.first_norm, self.second_norm = norms

    def forward(
        self, states: Tensor, lengths: Sequence[int], attention_heads: int, dropout: nn.Module
    ) -> Tensor:
        parts = (each(states).float() for each in (self.query, self.key, self.value))
        by_head = (it.unflatten(1, (attention_heads, -1)).transpose(0, 1) for it in parts)
        rows = zip(*(it.split(lengths, 1) for it in by_head), strict=True)
        with torch.autocast("cpu", enabled=False):
            attended = torch.cat([functional.scaled_dot_product_attention(*it) for it in rows], 1)
        states = self.first_norm(
            states + dropout(self.joining(attended.transpose(0, 1).flatten(1)))
        )
        widened = functional.gelu(self.widening(states))
        return self.second_norm(states + dropout(self.narrowing(widened)))


class Encoder(nn.Module):  # type: ignore[misc]
    """Its word vectors never learn, so unseen words keep their place beside the others."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        places: Tensor,
        linears: Sequence[Linear],
        norms: Sequence[nn.LayerNorm],
        attention_heads: int,
    ) -> None:
        super().__init__()
        self.vocabulary, self.places, self.attention_heads = vocabulary, places, attention_heads
        self.norm = norms[0].requires_grad_(False)
        self.layers = nn.ModuleList(
            Layer(linears[len(_LINEARS) * n :][: len(_LINEARS)], pair)
            for n, pair in enumerate(zip(norms[1::2], norms[2::2], strict=True))
        )
        self.dropout = nn.Dropout(0.1)

    @classmethod
    def of_base(cls, folder: Path, layers: int, vocabulary: Vocabulary) -> Self:
        config = json.loads((folder / "config.json").read_text())
        saved = load_file(folder / "model.safetensors")
        numbers = {name.removeprefix("roberta."): it.float() for name, it in saved.items()}

        def pairs(*names: str) -> list[tuple[Tensor, Tensor]]:
            return [(numbers[f"{name}.weight"], numbers[f"{name}.bias"]) for name in names]

        def in_each_layer(parts: Sequence[str]) -> list[str]:
            return [f"encoder.layer.{n}.{part}" for n in range(layers) for part in parts]

        places = numbers["embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
        norms = pairs("embeddings.LayerNorm", *in_each_layer(_NORMS))
        return cls(
            vocabulary,
            places[:MOST_TOKENS] + numbers["embeddings.token_type_embeddings.weight"][0],
            [Linear(*each) for each in pairs(*in_each_layer(_LINEARS))],
            [_norm(each, config["layer_norm_eps"]) for each in norms],
            config["num_attention_heads"],
        )

    @classmethod
    def of_file(cls, file: Path, vocabulary: Vocabulary) -> Self:
        """With its heads, and its numbers as they were rounded."""
        graph = onnx.load(file).graph
        constants = {it.name: onnx.numpy_helper.to_array(it) for it in graph.initializer}

        def numbers(kind: str) -> list[list[Tensor]]:
            names = ([*filter(constants.__contains__, it.input)] for it in nodes(graph, kind))
            return [[torch.tensor(constants[it]).float() for it in each] for each in names]

        linears = map(add, numbers("DynamicQuantizeMatMul"), filter(None, numbers("Sum")))
        model = cls(
            vocabulary,
            numbers("Slice")[0][0][0],
            [Linear((steps * scales).T, bias) for steps, scales, bias in linears],
            [_norm(each, nodes(graph, NORM)[0].attribute[0].f) for each in numbers(NORM)],
            nodes(graph, "MultiHeadAttention")[0].attribute[0].i,
        )
        last = zip(numbers("MatMul")[-2:], numbers("Add"), strict=True)
        model.heads, model.marker = (Linear(weight.T, bias) for [weight], [bias] in last)
        return model

    def start_heads(self, of_text: int, of_token: int) -> None:
        """Most heads seldom say yes."""
        width = self.places.shape[1]
        self.heads = Linear(torch.zeros(of_text, 2 * width), torch.full([of_text], -2.0))
        self.marker = Linear(torch.zeros(of_token, width), torch.full([of_token], -4.0))

    def start_change(self) -> None:
        """From here, only the heads and a low-rank change learn (LoRA, Hu et al. 2022)."""
        self.layers.requires_grad_(False)
        for linear in linears_of(self.layers[-_CHANGED_LAYERS:]):
            outputs, inputs = linear.weight.shape
            down = torch.randn(inputs, _RANK) / inputs**0.5
            linear.change.extend([down, torch.zeros(_RANK, outputs)])

    def forward(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The logits of each row's heads, and of each of their tokens'. Rows lie end to end."""
        lengths = list(map(len, rows))
        vectors = torch.tensor(self.vocabulary.vectors([id_ for row in rows for id_ in row]))
        states = self.dropout(self.norm(vectors + torch.cat([self.places[:n] for n in lengths])))
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
            for layer in self.layers:
                states = layer(states, lengths, self.attention_heads, self.dropout)
        # The peak keeps one hostile phrase from being averaged away.
        pooled = [torch.cat([row.mean(0), row.amax(0)]) for row in states.split(lengths)]
        return self.heads(torch.stack(pooled)), self.marker(states)


def linears_of(part: nn.Module) -> list[Linear]:
    return [each for each in part.modules() if isinstance(each, Linear)]


def nodes(graph: onnx.GraphProto, kind: str) -> list[onnx.NodeProto]:
    return [node for node in graph.node if node.op_type == kind]


def _norm(numbers: Sequence[Tensor], epsilon: float) -> nn.LayerNorm:
    weight, bias = numbers
    norm = nn.LayerNorm(len(weight), epsilon)
    norm.load_state_dict({"weight": weight, "bias": bias})
    return norm
