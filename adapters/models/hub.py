"""Downloads from the Hugging Face hub, each pinned by revision and hash."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from core.errors import ProviderError


@dataclass(frozen=True)
class Pinned:
    repository: str
    revision: str
    # Each file that is needed, and its SHA-256.
    files: Mapping[str, str]

    def fetch(self, folder: Path | None = None) -> Path:
        """The folder that holds the files: this one, or else one in the hub's cache."""
        for name, expected in self.files.items():
            file = self._download(name, folder)
            with file.open("rb") as content:
                found = hashlib.file_digest(content, "sha256").hexdigest()
            if found != expected:
                file.resolve().unlink()
                raise ProviderError(
                    f"{name} of {self.repository} is not the pinned file, and was deleted. "
                    "Try again, and check HF_ENDPOINT if it is set."
                )
        return file.parents[name.count("/")]

    def _download(self, name: str, folder: Path | None) -> Path:
        """With a revision, the hub is not contacted for a file that is already here."""
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            path = hf_hub_download(self.repository, name, revision=self.revision, local_dir=folder)
        except Exception as error:  # The hub's client raises many kinds; all mean "not fetched".
            raise ProviderError(
                f"Could not download {self.repository} from huggingface.co "
                f"({type(error).__name__}). Check the connection and the disk, then try again."
            ) from error
        return Path(path)
