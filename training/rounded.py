"""Multiplies by a matrix that does not learn, in bytes. That is about twice as fast."""

from typing import Any

import torch
from torch import Tensor

# With eight bits, the sum of two products overflows on a processor that has only AVX2.
_MOST_INPUT, _MOST_WEIGHT = 63, 127
# A few columns are far larger than the rest, and would leave those too few steps.
_EXACT_COLUMNS = 32


class _Bytes:
    def __init__(self, weight: Tensor) -> None:
        self._steps = weight.abs().amax(1).clamp_min(1e-12) / _MOST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self._steps[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def times(self, inputs: Tensor) -> Tensor:
        """The inputs are overwritten."""
        low, high = inputs.amin(1, keepdim=True), inputs.amax(1, keepdim=True)
        steps, zero = high.maximum(-low).clamp_min(1e-20) / _MOST_INPUT, _MOST_INPUT + 1
        rounded = inputs.div_(steps).add_(zero + 0.5).to(torch.uint8)
        weight = (self._packed, self._steps, self._zeros, None)
        as_it_is: tuple[object, ...] = (1.0, 0, torch.float32, "none", [], "")
        product = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, zero, *weight, *as_it_is)
        return product.mul_(steps)


class _Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, inputs: Tensor, matrix: "Rounded") -> Tensor:
        context.matrix = matrix
        large = inputs[::8].abs().mean(0).topk(_EXACT_COLUMNS).indices
        of_rest = matrix.forwards.times(inputs.index_fill(1, large, 0))
        return of_rest.addmm_(inputs[:, large], matrix.columns[large])

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None]:
        return context.matrix.backwards.times(slopes.clone()), None


class Rounded:
    def __init__(self, weight: Tensor) -> None:
        self.columns = weight.T.contiguous()
        self.forwards, self.backwards = _Bytes(weight), _Bytes(self.columns)

    def __call__(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self)
