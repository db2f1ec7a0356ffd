"""The sentence encoder: MiniLM, quantised, on ONNX Runtime."""

import logging
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.errors import ProviderError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
_MAX_TOKENS = 256


class SentenceEncoder:
    """Downloads 23 MB on first use. Its calls block, and may come from any thread."""

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        tokenizer, session = self._parts()
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # One run a text: the quantised model scales a whole tensor at once, so in a shared
        # tensor a message's vector would depend on its neighbours.
        for row, encoding in enumerate(tokenizer.encode_batch(list(texts))):
            ids = np.array([encoding.ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors

    def similarity(self, first: str, second: str) -> float:
        one, other = self.embed([first, second])
        return float(one @ other)

    def _parts(self) -> tuple[Any, Any]:
        with self._loading:
            self._loaded = self._loaded or _load()
            return self._loaded


def _load() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    # The other cores belong to the language model.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    model = _file("onnx/model_quantized.onnx")
    return tokenizer, onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _file(name: str) -> str:
    """Prefer the cached copy, so that the hub is contacted only once."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name), str):
        return cached
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return hf_hub_download(REPOSITORY, name)
    except Exception as error:  # The hub's client raises many kinds; all mean "not fetched".
        raise ProviderError(
            f"Could not download {REPOSITORY} from huggingface.co ({type(error).__name__}). "
            "Check the connection and the disk, then try again."
        ) from error
