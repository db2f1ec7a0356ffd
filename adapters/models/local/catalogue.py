"""The models that the embedded engine can fetch, and where they are kept."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return platformdirs.user_cache_path("polquad", appauthor=False)


@dataclass(frozen=True)
class Weights:
    # The maker's safetensors, converted here when the published file cannot be had.
    checkpoint_repo: str
    checkpoint_gb: float
    quantisation: str
    quantised_gb: float
    # The repository and file name of a ready GGUF.
    published: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        return self.checkpoint_repo.rpartition("/")[2]

    @property
    def file(self) -> Path:
        return cache_folder() / f"{self.name}-{self.quantisation}.gguf"


DEFAULT = Weights(
    "HuggingFaceTB/SmolLM3-3B",
    checkpoint_gb=6.2,
    quantisation="Q4_K_M",
    quantised_gb=2.0,
    published=("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"),
)
# Too small to judge anything, but enough to test the engine's mechanics.
TINY = Weights(
    "HuggingFaceTB/SmolLM2-135M-Instruct", checkpoint_gb=0.3, quantisation="Q8_0", quantised_gb=0.2
)
BY_NAME = {weights.name: weights for weights in (DEFAULT, TINY)}
