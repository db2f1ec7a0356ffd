"""Writes fitted readers as the files that run without PyTorch."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from adapters.models.calculator.network import HASHES, hash_line
from training.encoder import NORM, Encoder, Linear, linears_of, nodes

# A number is kept in a byte, but in steps of this share of its row's spread. That leaves the files
# under five bits a number to compress, which keeps the wheel under 100 MB.
_WEIGHT_STEP = 0.22
# Seven bits cannot overflow on processors without VNNI, so all give one answer.
_MOST_STEPS = 63
# So many of a layer's inputs are far larger than the rest, and would spoil their rounding.
_OUTLIERS = 8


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

    def linears(self, inputs: str, moments: Tensor, *layers: Linear) -> Iterator[str]:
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

    def exact(self, inputs: str, layer: Linear) -> str:
        return self.add("Add", self.add("MatMul", inputs, layer.weight.T), layer.bias)

    def normed(self, inputs: str, skip: str, norm: nn.LayerNorm) -> str:
        # ONNX Runtime would fuse an Add with the norm, into a slower operator.
        summed = self.add("Sum", inputs, skip)
        return self.add(NORM, summed, norm.weight, norm.bias, epsilon=norm.eps)

    def likelihoods(self, states: str, heads: Linear, marker: Linear) -> list[onnx.ValueInfoProto]:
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


def scales_of(matrix: Tensor, share: float) -> Tensor:
    largest = matrix.abs().amax(1, keepdim=True)
    return torch.maximum(share * matrix.std(1, keepdim=True), largest / _MOST_STEPS) + 1e-9


def _rounded_with_care(weight: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
    """As in GPTQ (Frantar et al. 2023), later columns make up for each one's rounding."""
    scales = scales_of(weight, _WEIGHT_STEP)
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


def _moments_of_inputs(
    model: Encoder, sample: Iterable[Sequence[Sequence[int]]]
) -> dict[nn.Module, Tensor]:
    moments: dict[nn.Module, Tensor] = {}

    def add(layer: nn.Module, given: tuple[Tensor]) -> None:
        with torch.autocast("cpu", enabled=False):
            moments[layer] = moments.get(layer, 0) + given[0].float().T @ given[0].float()

    hooks = [layer.register_forward_pre_hook(add) for layer in linears_of(model.layers)]
    for batch in sample:
        model(batch)
    for hook in hooks:
        hook.remove()
    return moments


@torch.no_grad()  # type: ignore[untyped-decorator]
def whole_network(model: Encoder, sample: Iterable[Sequence[Sequence[int]]]) -> onnx.ModelProto:
    """`Encoder.forward` for one text. Rounding is fitted to the sample, which is in batches."""
    graph, moments = Graph(), _moments_of_inputs(model, sample)

    def through(inputs: str, *layers: Linear) -> Iterator[str]:
        return graph.linears(inputs, moments[layers[0]], *layers)

    length = graph.add("Shape", "vectors", start=1, end=2)
    own_places = graph.add("Slice", model.places[None], np.array([0]), length, np.array([1]))
    states = graph.normed("vectors", own_places, model.norm)
    for layer in model.layers:
        parts = through(states, layer.query, layer.key, layer.value)
        attended = graph.add("MultiHeadAttention", *parts, num_heads=model.attention_heads)
        [mixed] = through(attended, layer.joining)
        states = graph.normed(mixed, states, layer.first_norm)
        [narrowed] = through(graph.add("Gelu", *through(states, layer.widening)), layer.narrowing)
        states = graph.normed(narrowed, states, layer.second_norm)
    outputs = graph.likelihoods(states, model.heads, model.marker)
    shape = [1, "tokens", model.places.shape[1]]
    made = helper.make_graph(
        graph.nodes,
        "reader",
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, shape)],
        outputs,
        graph.constants,
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(made, opset_imports=versions, ir_version=9)


def change_alone(model: Encoder, lender: Path) -> onnx.ModelProto:
    """The lender's graph with the change and the new heads. Its numbers stay in its own file."""
    content = lender.read_bytes()
    made = onnx.load_from_string(content)
    for constant in made.graph.initializer:
        _borrow(constant, lender.name, content)
    last = nodes(made.graph, NORM)[-1]
    graph = Graph()
    graph.constants += made.graph.initializer
    linears, renamed = iter(linears_of(model.layers)), dict[str, str]()
    for node in made.graph.node[: list(made.graph.node).index(last) + 1]:
        inputs = [renamed.get(name, name) for name in node.input]
        attributes = {it.name: helper.get_attribute_value(it) for it in node.attribute}
        # A linear layer begins by gathering its input's outliers, and ends with a sum of three.
        if node.op_type == "Gather" and attributes:
            given = inputs[0]
        elif node.op_type == "Sum" and len(inputs) == 3 and (change := next(linears).change):
            down, up = (_in_bytes(graph, matrix) for matrix in change)
            inputs.append(graph.add("MatMul", graph.add("MatMul", given, down), up))
        renamed[node.output[0]] = graph.add(node.op_type, *inputs, **attributes)
    outputs = graph.likelihoods(renamed[last.output[0]], model.heads, model.marker)
    used = {name for node in graph.nodes for name in node.input}
    constants = [it for it in graph.constants if it.name in used]
    changed = helper.make_graph(graph.nodes, "change", made.graph.input, outputs, constants)
    made.graph.CopyFrom(changed)
    helper.set_model_props(made, {"lender": hashlib.sha256(content).hexdigest()})
    return made


def _borrow(constant: TensorProto, lender: str, content: bytes) -> None:
    """Shapes and indices stay, since the graph is checked before the lender is read."""
    if constant.data_type != TensorProto.INT64:
        numbers = constant.raw_data
        place = content.index(numbers)
        onnx.external_data_helper.set_external_data(constant, lender, place, len(numbers))
        constant.ClearField("raw_data")


def _in_bytes(graph: Graph, matrix: Tensor) -> str:
    scale = matrix.abs().max() / _MOST_STEPS
    steps = (matrix / scale).round().to(torch.int8)
    return graph.add("Mul", graph.add("Cast", steps, to=TensorProto.FLOAT), scale)


def write(network: onnx.ModelProto, file: Path) -> None:
    onnx.save(network, file)
    write_hashes(file.parent)


def write_hashes(folder: Path) -> None:
    files = (file for file in sorted(folder.iterdir()) if file.name != HASHES)
    (folder / HASHES).write_text("".join(f"{hash_line(file)}\n" for file in files))
