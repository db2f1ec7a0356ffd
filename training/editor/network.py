"""BART in PyTorch, of which only a low-rank change learns (LoRA, Hu et al. 2022).

A batch's rows lie end to end, so nothing is padding. Names are those of the base's file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from adapters.models.editor.convert import FIRST_PLACE, read_change
from training.descent import learning_parameters
from training.rounded import Rounded

_LAYERS, _ATTENTION_HEADS, _RANK = 12, 16, 16
# The lowest of the encoder's layers stay as they are, which saves a tenth of the time.
_UNCHANGED = tuple(f"model.encoder.layers.{number}." for number in range(4))
# A number is kept in a byte, in steps of this share of its matrix's spread.
_STEP = 0.15

Numbers = Mapping[str, Tensor]


@dataclass(frozen=True)
class Row:
    ids: list[int]
    places: list[int]
    # For each piece, those that it may attend to. None for all.
    sees: Tensor | None = None


# A state for each piece of the rows.
Read = tuple[Tensor, Sequence[Row]]


class Linear(nn.Module):  # type: ignore[misc]
    def __init__(self, numbers: Numbers, name: str) -> None:
        super().__init__()
        weight, self.bias = numbers[f"{name}.weight"], numbers[f"{name}.bias"]
        self.base, self.learns = Rounded(weight), not name.startswith(_UNCHANGED)
        if self.learns:
            outputs, inputs = weight.shape
            self.lora_A = nn.Parameter(torch.randn(_RANK, inputs) / (3 * inputs) ** 0.5)
            self.lora_B = nn.Parameter(torch.zeros(outputs, _RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self.base(inputs).add_(self.bias)
        return outputs.addmm_(inputs @ self.lora_A.T, self.lora_B.T) if self.learns else outputs


class Attention(nn.Module):  # type: ignore[misc]
    def __init__(self, numbers: Numbers, name: str) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            Linear(numbers, f"{name}.{part}_proj") for part in ("q", "k", "v", "out")
        )
        self.norm = _norm(numbers, f"{name}_layer_norm")

    def forward(self, own: Read, seen: Read) -> Tensor:
        def by_row(linear: Linear, read: Read) -> Sequence[Tensor]:
            by_head = linear(read[0]).unflatten(1, (_ATTENTION_HEADS, -1))
            return [it.transpose(0, 1)[None] for it in by_head.split([len(r.ids) for r in read[1]])]

        parts = map(by_row, (self.q_proj, self.k_proj, self.v_proj), (own, seen, seen))
        rows = [
            functional.scaled_dot_product_attention(*it, row.sees)[0].transpose(0, 1)
            for *it, row in zip(*parts, seen[1], strict=True)
        ]
        return self.norm(own[0] + self.out_proj(torch.cat(rows).flatten(1)))


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, numbers: Numbers, name: str) -> None:
        super().__init__()
        self.self_attn = Attention(numbers, f"{name}.self_attn")
        if "decoder" in name:
            self.encoder_attn = Attention(numbers, f"{name}.encoder_attn")
        self.fc1, self.fc2 = (Linear(numbers, f"{name}.{part}") for part in ("fc1", "fc2"))
        self.norm = _norm(numbers, f"{name}.final_layer_norm")

    def forward(self, own: Read, posts: Read | None) -> Read:
        states = self.self_attn(own, own)
        if posts:
            states = self.encoder_attn((states, own[1]), posts)
        return self.norm(states + self.fc2(functional.gelu(self.fc1(states)))), own[1]


class Half(nn.Module):  # type: ignore[misc]
    """The encoder, or the decoder, which is also given what the encoder read."""

    def __init__(self, numbers: Numbers, half: str) -> None:
        super().__init__()
        self.vectors = numbers["model.decoder.embed_tokens.weight"]
        self.places = numbers[f"model.{half}.embed_positions.weight"][FIRST_PLACE:]
        self.norm = _norm(numbers, f"model.{half}.layernorm_embedding")
        names = (f"model.{half}.layers.{number}" for number in range(_LAYERS))
        self.layers = nn.ModuleList(Layer(numbers, name) for name in names)

    def forward(self, rows: Sequence[Row], posts: Read | None = None) -> Read:
        states = torch.cat([self.vectors[row.ids] + self.places[row.places] for row in rows])
        read = self.norm(states), rows
        for layer in self.layers:
            read = layer(read, posts)
        return read


class Bart(nn.Module):  # type: ignore[misc]
    def __init__(self, numbers: Numbers) -> None:
        super().__init__()
        self.model = nn.ModuleDict({it: Half(numbers, it) for it in ("encoder", "decoder")})
        self.pieces = Rounded(self.model.decoder.vectors)

    def forward(self, posts: Sequence[Row], answers: Sequence[Row]) -> Tensor:
        """For each piece of the answers, the logits of the next."""
        return self.pieces(self.model.decoder(answers, self.model.encoder(posts))[0])


def _norm(numbers: Numbers, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(numbers[f"{name}.weight"]))
    norm.load_state_dict({part: numbers[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm.requires_grad_(False)


def load(model: nn.Module, file: Path) -> None:
    change = {name: torch.tensor(matrix) for name, matrix in read_change(file).items()}
    model.load_state_dict(change, strict=False)


def save(model: nn.Module, file: Path) -> None:
    """Each matrix as whole steps, and the size of a step."""
    arrays = {}
    for name, matrix in learning_parameters(model).items():
        values = matrix.detach().numpy()
        step = max(_STEP * values.std(), np.abs(values).max() / 127, 1e-9)
        arrays[name] = (values / step).round().astype(np.int8)
        arrays[f"{name}.step"] = np.float32(step)
    np.savez_compressed(file, **arrays)
