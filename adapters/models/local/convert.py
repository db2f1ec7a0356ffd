"""Turns a SmolLM checkpoint into a quantised GGUF file, with NumPy alone."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from adapters.models.safetensors import as_floats, read_tensors

# The checkpoint's model_type -> llama.cpp's architecture and pre-tokenizer.
FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
_ROWS_AT_ONCE = 1024


def write_gguf(checkpoint: Path, target: Path, quantisation: str) -> None:
    """Put the checkpoint's tokenizer and weights into one file, at a type such as "Q4_0"."""
    config = _read_json(checkpoint / "config.json")
    architecture, pre_tokenizer = FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, checkpoint, config, pre_tokenizer)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = list(_tensors(checkpoint, config))
    for name, weights in track(tensors, "Quantising", console=Console(stderr=True)):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None:
            raise ValueError(f"the checkpoint has an unknown tensor, {name}")
        if weights.ndim == 1:
            writer.add_tensor(gguf_name, as_floats(weights))
            continue
        # The embedding is the output layer too, where four bits would blur the choice of word.
        kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in name else quantisation]
        slices = np.array_split(weights, -(-len(weights) // _ROWS_AT_ONCE))
        blocks = np.concatenate([gguf.quantize(as_floats(rows), kind) for rows in slices])
        writer.add_tensor(gguf_name, blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any], pre_tokenizer: str
) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    added = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()} | added
    ids = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([tokens[index] for index in ids])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if index in added else gguf.TokenType.NORMAL for index in ids]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    template_file = checkpoint / "chat_template.jinja"
    writer.add_chat_template(
        template_file.read_text(encoding="utf-8")
        if template_file.exists()
        else _read_json(checkpoint / "tokenizer_config.json")["chat_template"]
    )


def _tensors(checkpoint: Path, config: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    for shard in sorted(checkpoint.glob("*.safetensors")):
        for name, weights in read_tensors(shard).items():
            yield name, in_engine_order(name, weights, config)


def in_engine_order(name: str, weights: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """Transformers rotates a head's two halves; llama.cpp rotates neighbouring pairs."""
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    if not (count := heads.get(name.split(".")[-2])):
        return weights
    return weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
