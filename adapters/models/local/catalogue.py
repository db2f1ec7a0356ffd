"""The embedded models that are fetched, and where they are kept."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs

from adapters.models.editor.base import BART, EDITOR_VERSION
from adapters.models.hub import Pinned


def cache_folder() -> Path:
    return platformdirs.user_cache_path("polquad", appauthor=False)


@dataclass(frozen=True)
class Weights:
    # The maker's safetensors. Every install converts them alike, so all run what was measured.
    checkpoint: Pinned
    checkpoint_gb: float
    quantisation: str
    quantised_gb: float
    suffix: str = ".gguf"

    @property
    def name(self) -> str:
        return self.checkpoint.repository.rpartition("/")[2]

    @property
    def file(self) -> Path:
        return cache_folder() / f"{self.name}-{self.quantisation}{self.suffix}"

    @property
    def needed_gb(self) -> float:
        return self.checkpoint_gb + self.quantised_gb


DEFAULT = Weights(
    Pinned(
        "HuggingFaceTB/SmolLM3-3B",
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        {
            "config.json": "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
            "tokenizer.json": "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
            "chat_template.jinja": (
                "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"
            ),
            "model-00001-of-00002.safetensors": (
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd"
            ),
            "model-00002-of-00002.safetensors": (
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43"
            ),
        },
    ),
    checkpoint_gb=6.2,
    quantisation="Q4_0",
    quantised_gb=1.9,
)
# A folder. Another release's editor is converted anew.
EDITOR = Weights(BART, 1.7, "int8", 0.4, f".{EDITOR_VERSION}")
# Too small to judge anything, but enough to test the engine's mechanics.
TINY = Weights(
    Pinned(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        {
            "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            "tokenizer_config.json": (
                "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"
            ),
            "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
        },
    ),
    checkpoint_gb=0.3,
    quantisation="Q8_0",
    quantised_gb=0.2,
)
BY_NAME = {weights.name: weights for weights in (DEFAULT, EDITOR, TINY)}


def has_editor(model_file: Path | None) -> bool:
    """An operator's own model writes its own rewrites. A copy of ours is known by its name."""
    return model_file is None or model_file.name == DEFAULT.file.name
