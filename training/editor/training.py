"""Trains the adapter against the weights as the engine holds them, and saves it for llama.cpp."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import peft
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import SmolLM3Config, SmolLM3ForCausalLM

from adapters.models.local.catalogue import Weights
from adapters.models.local.convert import FAMILIES, in_engine_order
from training.descent import descend, learning_parameters
from training.editor.sheets import Sheet

_RANK, _ALPHA = 8, 32
# The engine spends time on each row of an adapted matrix, so the two wide ones are left alone.
_ADAPTED = ("q_proj", "k_proj", "v_proj", "o_proj", "down_proj")
# The lowest layers need no gradient, which saves a sixth of the time.
_FROZEN_SHARE = 1 / 3


def with_new_adapter(weights: Weights, checkpoint: Path) -> Any:
    shards = map(load_file, checkpoint.glob("*.safetensors"))
    model = SmolLM3ForCausalLM.from_pretrained(
        None,
        config=SmolLM3Config.from_pretrained(checkpoint),
        state_dict={name: each for shard in shards for name, each in shard.items()},
        dtype=torch.float32,
    )
    kind = gguf.GGMLQuantizationType[weights.quantisation]
    for matrix in model.model.layers.parameters():
        if matrix.ndim == 2:
            blocks = gguf.quantize(matrix.detach().numpy(), kind)
            matrix.data = torch.from_numpy(gguf.dequantize(blocks, kind))
    depth = model.config.num_hidden_layers
    layers = list(range(int(depth * _FROZEN_SHARE), depth))
    adapter = peft.LoraConfig(
        r=_RANK, lora_alpha=_ALPHA, target_modules=list(_ADAPTED), layers_to_transform=layers
    )
    return peft.inject_adapter_in_model(adapter, model)


def train(model: Any, sheets: Sequence[Sheet], checkpoint: Path) -> None:
    descend(
        model,
        sheets,
        partial(_loss, model),
        checkpoint,
        learning_rate=5e-4,
        weight_decay=0,
        checkpoint_steps=10,
    )


def save(model: Any, target: Path) -> None:
    config = model.config.to_dict()
    architecture, _ = FAMILIES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, _ALPHA)
    for name, parameter in learning_parameters(model).items():
        layer, half = name.removesuffix(".default.weight").rsplit(".", 1)
        matrix = parameter.detach().half().numpy()
        if half == "lora_B":
            matrix = in_engine_order(f"{layer}.weight", matrix, config)
        writer.add_tensor(f"{names.get_name(layer)}.weight.{half.lower()}", matrix)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _loss(model: Any, sheet: Sheet) -> Tensor:
    tokens, answers = torch.tensor(sheet.tokens), torch.tensor(sheet.answers)
    readable = torch.zeros(len(tokens), len(tokens), dtype=torch.bool)
    for place, context in enumerate(sheet.contexts):
        readable[place, context] = True
    logits = model(
        input_ids=tokens[None],
        position_ids=readable.sum(1)[None] - 1,
        attention_mask=readable[None, None],
        logits_to_keep=answers - 1,
        use_cache=False,
    ).logits[0]
    return nn.functional.cross_entropy(logits, tokens[answers])
