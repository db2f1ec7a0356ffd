"""The shipped English reader with a low-rank change (LoRA, Hu et al. 2022) and heads of its own.

It is fitted to the reader's rounded numbers, and its file borrows them, so none ships twice.
"""

import hashlib
from collections.abc import Sequence
from operator import add

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from adapters.models.calculator.network import SHIPPED_WEIGHTS, vocabulary_of
from adapters.models.calculator.wording import HEADS
from training.calculator.export import Graph

_READER = SHIPPED_WEIGHTS / "english.onnx"
_RANK, _CHANGED_LAYERS = 16, 8
_NORM = "SkipLayerNormalization"
# Of each kind of node, in a layer.
_LINEARS, _NORMS = 6, 2


class _Linear(nn.Module):  # type: ignore[misc]
    def __init__(self, steps: Tensor, scales: Tensor, bias: Tensor, *, is_changed: bool) -> None:
        super().__init__()
        self.weight = (steps * scales).T.contiguous().bfloat16()
        self.bias = bias.bfloat16()
        self.is_changed = is_changed
        if is_changed:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(inputs, _RANK) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(_RANK, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = functional.linear(inputs, self.weight, self.bias)
        return torch.addmm(outputs, inputs @ self.down, self.up) if self.is_changed else outputs


class WordingNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.vocabulary = vocabulary_of(SHIPPED_WEIGHTS, "english")
        graph = onnx.load(_READER).graph
        constants = {it.name: numpy_helper.to_array(it) for it in graph.initializer}

        def numbers(kind: str) -> list[list[Tensor]]:
            names = ([*filter(constants.__contains__, it.input)] for it in _nodes(graph, kind))
            return [[torch.tensor(constants[it]).float() for it in each] for each in names]

        self.places = numbers("Slice")[0][0][0]
        self.norms = numbers(_NORM)
        linears = list(map(add, numbers("DynamicQuantizeMatMul"), numbers("Sum")))
        self.attention_heads = _nodes(graph, "MultiHeadAttention")[0].attribute[0].i
        self.linears = nn.ModuleList(
            _Linear(*each, is_changed=len(linears) - number <= _LINEARS * _CHANGED_LAYERS)
            for number, each in enumerate(linears)
        )
        width = self.places.shape[1]
        self.heads = nn.Linear(2 * width, len(HEADS))
        self.marker = nn.Linear(width, len(HEADS))
        # Most heads seldom say yes.
        for layer, odds in ((self.heads, -2.0), (self.marker, -4.0)):
            nn.init.zeros_(layer.weight)
            nn.init.constant_(layer.bias, odds)

    def forward(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The logits of each row's heads, and of each of their tokens'. Rows lie end to end."""
        lengths = list(map(len, rows))
        vectors = torch.tensor(self.vocabulary.vectors([id_ for row in rows for id_ in row]))
        states = self._normed(vectors + torch.cat([self.places[:n] for n in lengths]), 0)
        with torch.autocast("cpu", torch.bfloat16):
            for layer in range(len(self.linears) // _LINEARS):
                *asking, joining, widening, narrowing = self.linears[_LINEARS * layer :][:_LINEARS]
                inputs = states.bfloat16()
                attended = self._attended([each(inputs) for each in asking], lengths)
                states = self._normed(states + joining(attended), _NORMS * layer + 1)
                narrowed = narrowing(functional.gelu(widening(states.bfloat16())))
                states = self._normed(states + narrowed, _NORMS * layer + 2)
        pooled = [torch.cat([row.mean(0), row.amax(0)]) for row in states.split(lengths)]
        return self.heads(torch.stack(pooled)), self.marker(states)

    def _attended(self, parts: Sequence[Tensor], lengths: Sequence[int]) -> Tensor:
        by_head = (it.float().unflatten(1, (self.attention_heads, -1)) for it in parts)
        rows = zip(*(it.transpose(0, 1).split(lengths, 1) for it in by_head), strict=True)
        with torch.autocast("cpu", enabled=False):
            attended = [functional.scaled_dot_product_attention(*row) for row in rows]
        return torch.cat(attended, 1).transpose(0, 1).flatten(1).bfloat16()

    def _normed(self, states: Tensor, number: int) -> Tensor:
        return functional.layer_norm(states, states.shape[1:], *self.norms[number])


def _nodes(graph: onnx.GraphProto, kind: str) -> list[onnx.NodeProto]:
    return [node for node in graph.node if node.op_type == kind]


def exported(model: WordingNetwork) -> onnx.ModelProto:
    """The reader's own graph, with the change beside each linear layer and with the new heads."""
    content = _READER.read_bytes()
    made = onnx.load_from_string(content)
    for constant in made.graph.initializer:
        _borrow(constant, content)
    last = _nodes(made.graph, _NORM)[-1]
    graph = Graph()
    graph.constants += made.graph.initializer
    linears, renamed = iter(model.linears), dict[str, str]()
    for node in made.graph.node[: list(made.graph.node).index(last) + 1]:
        inputs = [renamed.get(name, name) for name in node.input]
        attributes = {it.name: helper.get_attribute_value(it) for it in node.attribute}
        # A linear layer begins by gathering its input's outliers, and ends with a sum.
        if node.op_type == "Gather" and attributes:
            given = inputs[0]
        elif node.op_type == "Sum" and (linear := next(linears)).is_changed:
            narrow = graph.add("MatMul", given, _in_bytes(graph, linear.down))
            inputs.append(graph.add("MatMul", narrow, _in_bytes(graph, linear.up)))
        renamed[node.output[0]] = graph.add(node.op_type, *inputs, **attributes)
    outputs = graph.likelihoods(renamed[last.output[0]], model.heads, model.marker)
    used = {name for node in graph.nodes for name in node.input}
    constants = [it for it in graph.constants if it.name in used]
    changed = helper.make_graph(graph.nodes, "wording", made.graph.input, outputs, constants)
    made.graph.CopyFrom(changed)
    helper.set_model_props(made, {"lender": hashlib.sha256(content).hexdigest()})
    return made


def _borrow(constant: TensorProto, content: bytes) -> None:
    """Shapes and indices stay, since the graph is checked before the lender is read."""
    if constant.data_type != TensorProto.INT64:
        numbers = constant.raw_data
        place = content.index(numbers)
        onnx.external_data_helper.set_external_data(constant, _READER.name, place, len(numbers))
        constant.ClearField("raw_data")


def _in_bytes(graph: Graph, matrix: Tensor) -> str:
    scale = matrix.abs().max() / 63
    steps = (matrix / scale).round().to(torch.int8)
    return graph.add("Mul", graph.add("Cast", steps, to=TensorProto.FLOAT), scale)
