"""Turns a SmolLM checkpoint into a quantised GGUF file, without PyTorch."""

import ctypes
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

# The checkpoint's model_type -> llama.cpp's architecture and pre-tokenizer.
_FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}


def write_gguf(checkpoint: Path, target: Path) -> None:
    """Copy the checkpoint's weights and tokenizer into one unquantised file."""
    config = _read_json(checkpoint / "config.json")
    architecture, pre_tokenizer = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, checkpoint, config, pre_tokenizer)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in _tensors(checkpoint):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None:
            raise ValueError(f"the checkpoint has an unknown tensor, {name}")
        if name.endswith("q_proj.weight"):
            weights = _interleave_rotary_halves(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave_rotary_halves(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            # llama.cpp wants norms as float32, of which bfloat16 is the upper half.
            writer.add_tensor(gguf_name, (weights.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(gguf_name, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantise(source: Path, target: Path, kind: str) -> None:
    """Write `source` again at a llama.cpp quantisation such as "Q4_K_M"."""
    from adapters.models.local.engine import llama

    options = llama.llama_model_quantize_default_params()
    options.ftype = getattr(llama, f"LLAMA_FTYPE_MOSTLY_{kind}")
    if llama.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(options)) != 0:
        raise OSError(f"llama.cpp could not write {target}")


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


def _tensors(checkpoint: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Map each bfloat16 tensor as uint16: NumPy has no bfloat16, so safetensors cannot load it."""
    for shard in sorted(checkpoint.glob("*.safetensors")):
        with shard.open("rb") as file:
            header_bytes = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(header_bytes))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, not BF16")
            offset = 8 + header_bytes + entry["data_offsets"][0]
            yield name, np.memmap(shard, np.uint16, "r", offset, tuple(entry["shape"]))


def _interleave_rotary_halves(weights: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Transformers rotates the two halves of a head; llama.cpp rotates neighbouring pairs."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
