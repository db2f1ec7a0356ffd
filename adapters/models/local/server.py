"""llama.cpp's server, as a process of its own, so that its logs and crashes stay there.

It reads its options from standard input, where other users cannot see the key, and prints its
address or why it cannot start. It ends when that input closes, and so never outlives the bot.
"""

import json
import os
import signal
import sys
from importlib import import_module
from typing import Any

# Small enough that a cancelled request is dropped within seconds.
_CHUNK_TOKENS = 64


def serve(*, file: str, key: str, threads: int, context_tokens: int, states: str) -> None:
    # Untyped on purpose, so that type checks agree whether or not the `local` extra is installed.
    try:
        llama: Any = import_module("xllamacpp")
    except ImportError as error:
        print(f"llama.cpp cannot start: {error}. On Linux it needs the libgomp1 package.")
        return
    options = llama.CommonParams()
    options.model.path = file
    options.hostnames, options.api_keys = ["127.0.0.1"], [key]
    options.ui = options.warmup = False
    options.n_ctx, options.n_parallel = context_tokens, 1
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = threads
    options.slot_save_path = states
    # Its own cache would keep earlier posts in memory.
    options.cache_ram_mib, options.cache_idle_slots = 0, False
    kinds = llama.ggml_backend_dev_type
    gpus = (kinds.GGML_BACKEND_DEVICE_TYPE_GPU, kinds.GGML_BACKEND_DEVICE_TYPE_IGPU)
    # With a GPU, the server's defaults put as many layers on it as fit.
    if not any(device["type"] in gpus for device in llama.get_device_info()):
        options.n_batch = options.n_ubatch = _CHUNK_TOKENS
        # Weights are repacked for the CPU, so mapping the file would hold them twice.
        options.load_mode = llama.llama_load_mode.LLAMA_LOAD_MODE_NONE
        # Plain attention is the faster for a few tokens after a long prefix.
        options.flash_attn_type = llama.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    server = llama.Server(options)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    # An orderly exit would wait for the request in progress.
    os._exit(0)


if __name__ == "__main__":
    # Ctrl-C reaches the whole group, and the bot may still have work to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    serve(**json.loads(sys.stdin.readline()))
