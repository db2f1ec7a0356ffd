"""llama.cpp's multi-sequence API, typed. Every method blocks and belongs to one thread."""

import ctypes
import logging
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.errors import BadReplyError, InputError, ProviderError

# llama.cpp's threads spin while they wait for each other, which makes them ten times slower as
# soon as anything else wants a core. OpenMP reads this once, when the library loads.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# Untyped on purpose, so that type checks agree whether or not the `local` extra is installed.
llama: Any = import_module("llama_cpp")
# Its log goes straight to standard error; we report failures ourselves.
logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)

Logits = NDArray[np.float32]

CONTEXT_TOKENS = 6144
MAX_SEQUENCES = 4
TOO_LONG = "The text is too long for the embedded model."
# Small enough that a stop request is noticed within seconds.
_CHUNK_TOKENS = 64


class Engine:
    def __init__(self, file: Path, threads: int) -> None:
        llama.llama_backend_init()
        model_options = llama.llama_model_default_params()
        # Weights are repacked for the CPU, so mapping the file would hold them twice.
        model_options.load_mode = llama.LLAMA_LOAD_MODE_NONE
        self._model = llama.llama_model_load_from_file(bytes(file), model_options)
        if not self._model:
            raise InputError(f"{file} is not a GGUF model that llama.cpp can load.")
        options = llama.llama_context_default_params()
        options.n_ctx = CONTEXT_TOKENS
        options.n_batch = options.n_ubatch = _CHUNK_TOKENS
        options.n_seq_max = MAX_SEQUENCES
        options.n_threads = options.n_threads_batch = threads
        # One shared cache lets sequences share a prefix without copying it.
        options.kv_unified = True
        # On a CPU, plain attention is the faster for a few tokens after a long prefix.
        options.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        self._context = llama.llama_init_from_model(self._model, options)
        if not self._context:
            llama.llama_model_free(self._model)
            raise ProviderError("There is not enough memory for the embedded model.")
        self._memory = llama.llama_get_memory(self._context)
        self._vocabulary = llama.llama_model_get_vocab(self._model)
        self._vocabulary_size = llama.llama_vocab_n_tokens(self._vocabulary)
        self._batch = llama.llama_batch_init(_CHUNK_TOKENS, 0, 1)
        self.stop = threading.Event()
        self.tokens_read = 0

    def close(self) -> None:
        llama.llama_batch_free(self._batch)
        llama.llama_free(self._context)
        llama.llama_model_free(self._model)

    @property
    def chat_template(self) -> str | None:
        template = llama.llama_model_chat_template(self._model, None)
        return template.decode() if template else None

    def tokenize(self, text: str, *, ours: bool = False) -> list[int]:
        """Only `ours` text, which opens a prompt or frames a turn, may hold control tokens."""
        data = text.encode(errors="replace")
        tokens = (llama.llama_token * (len(data) + 2))()
        count = llama.llama_tokenize(
            self._vocabulary, data, len(data), tokens, len(tokens), False, ours
        )
        return list(tokens[:count])

    @property
    def opening(self) -> list[int]:
        """The tokens that this model expects before any text."""
        wanted = llama.llama_vocab_get_add_bos(self._vocabulary)
        return [llama.llama_vocab_bos(self._vocabulary)] if wanted else []

    @property
    def end_marker(self) -> str:
        end = llama.llama_vocab_eos(self._vocabulary)
        return str(llama.llama_vocab_get_text(self._vocabulary, end).decode())

    def piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(256)
        size = llama.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, False)
        return buffer.raw[:size]

    def ends_turn(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))

    def read(self, additions: Mapping[int, Sequence[int]]) -> dict[int, Logits]:
        """Append tokens to sequences, together, and give each one's next-token logits."""
        slots = [
            (sequence, position, token, position == start + len(tokens) - 1)
            for sequence, tokens in additions.items()
            for start in [self.length(sequence)]
            for position, token in enumerate(tokens, start)
        ]
        logits: dict[int, Logits] = {}
        for first in range(0, len(slots), _CHUNK_TOKENS):
            logits |= self._decode(slots[first : first + _CHUNK_TOKENS])
        return logits

    def _decode(self, slots: Sequence[tuple[int, int, int, bool]]) -> dict[int, Logits]:
        if self.stop.is_set():
            raise ProviderError("The embedded model was stopped.")
        batch = self._batch
        batch.n_tokens = len(slots)
        for index, (sequence, position, token, is_last) in enumerate(slots):
            batch.token[index] = token
            batch.pos[index] = position
            batch.n_seq_id[index] = 1
            batch.seq_id[index][0] = sequence
            batch.logits[index] = is_last
        status = llama.llama_decode(self._context, batch)
        if status == 1:
            raise BadReplyError(TOO_LONG)
        if status != 0:
            raise ProviderError(f"The embedded model failed (llama.cpp status {status}).")
        self.tokens_read += len(slots)
        return {
            sequence: np.ctypeslib.as_array(
                llama.llama_get_logits_ith(self._context, index), (self._vocabulary_size,)
            ).copy()
            for index, (sequence, _, _, is_last) in enumerate(slots)
            if is_last
        }

    def length(self, sequence: int) -> int:
        return int(llama.llama_memory_seq_pos_max(self._memory, sequence)) + 1

    def fork(self, sequences: Iterable[int]) -> None:
        """Make each sequence a continuation of sequence 0."""
        for sequence in sequences:
            llama.llama_memory_seq_cp(self._memory, 0, sequence, -1, -1)

    def rewind(self, length: int = 0) -> None:
        """Keep only the first tokens of sequence 0."""
        for sequence in range(1, MAX_SEQUENCES):
            llama.llama_memory_seq_rm(self._memory, sequence, -1, -1)
        llama.llama_memory_seq_rm(self._memory, 0, length, -1)

    def save_state(self) -> bytearray:
        state = bytearray(llama.llama_state_seq_get_size(self._context, 0))
        llama.llama_state_seq_get_data(self._context, _as_array(state), len(state), 0)
        return state

    def load_state(self, state: bytearray) -> bool:
        self.rewind()
        return bool(llama.llama_state_seq_set_data(self._context, _as_array(state), len(state), 0))


def _as_array(buffer: bytearray) -> "ctypes.Array[ctypes.c_uint8]":
    return (ctypes.c_uint8 * len(buffer)).from_buffer(buffer)
