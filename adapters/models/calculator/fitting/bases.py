"""The pretrained encoders that a fit can start from, pinned by revision and hash."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download

from core.errors import ProviderError


@dataclass(frozen=True)
class Base:
    repository: str
    revision: str
    weights_sha256: str

    def fetch(self) -> Path:
        """The folder that holds its files."""
        *_, weights = (
            Path(hf_hub_download(self.repository, name, revision=self.revision))
            for name in ("config.json", "tokenizer.json", "model.safetensors")
        )
        if hashlib.sha256(weights.read_bytes()).hexdigest() != self.weights_sha256:
            raise ProviderError(f"{weights} is not the pinned file. Delete it, and try again.")
        return weights.parent


BASES = {
    "granite": Base(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    ),
    "multilingual-minilm": Base(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
    "minilm": Base(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
}
