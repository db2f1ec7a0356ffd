"""Downloads a model, converting it if need be.

This runs as a process of its own, because neither a download nor llama.cpp's quantiser can be
stopped in a thread. All work is done in a scratch folder and ends with one rename, so an
interruption never leaves half a model in place.
"""

import logging
import shutil
import signal
import sys
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download, model_info
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from rich.console import Console

from adapters.models.local.catalogue import BY_NAME, Weights
from adapters.models.local.convert import quantise, write_gguf

_CHECKPOINT_FILES = ["*.safetensors", "config.json", "tokenizer*.json", "chat_template.jinja"]
_console = Console(stderr=True, markup=False, highlight=False)


def fetch(weights: Weights) -> None:
    scratch = weights.file.with_suffix(".partial")
    scratch.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(weights.file.with_suffix(".lock")):
        if weights.file.exists():
            return
        scratch.mkdir(exist_ok=True)
        # Finished downloads are kept from an interrupted run; nothing else can be resumed.
        for leftover in [*scratch.rglob("*.incomplete"), *scratch.glob("*.gguf")]:
            leftover.unlink()
        _console.print(f"Fetching {weights.name} into {scratch.parent}. This happens once.")
        ready = _download_published(weights, scratch) or _convert(weights, scratch)
        ready.replace(weights.file)
        shutil.rmtree(scratch)


def _download_published(weights: Weights, scratch: Path) -> Path | None:
    if weights.published is None:
        return None
    _require_space(scratch, weights.quantised_gb)
    try:
        return Path(hf_hub_download(*weights.published, local_dir=scratch / "published"))
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
        # A passing network fault is no reason to download three times as much.
        if not isinstance(refusal, HfHubHTTPError):
            raise
    _console.print("The hub does not serve the ready-made file, so it will be built here.")
    return None


def _convert(weights: Weights, scratch: Path) -> Path:
    checkpoint, whole, ready = (
        scratch / "checkpoint",
        scratch / "whole.gguf",
        scratch / "ready.gguf",
    )
    downloaded_gb = sum(file.stat().st_size for file in checkpoint.glob("*.safetensors")) / 1e9
    _require_space(scratch, 2 * weights.checkpoint_gb + weights.quantised_gb - downloaded_gb)
    _download_checkpoint(weights.checkpoint_repo, checkpoint)
    _console.print(f"Converting to {weights.quantisation}, which takes a few minutes.")
    with _console.status("Copying the weights") as status:
        write_gguf(checkpoint, whole)
        status.update("Quantising")
        quantise(whole, ready, weights.quantisation)
    return ready


def _download_checkpoint(repo: str, folder: Path) -> None:
    # `snapshot_download` needs the hub's folder listing, which some mirrors do not have.
    model = model_info(repo)
    for file in model.siblings or ():
        if any(fnmatch(file.rfilename, pattern) for pattern in _CHECKPOINT_FILES):
            hf_hub_download(repo, file.rfilename, revision=model.sha, local_dir=folder)


def _require_space(folder: Path, needed_gb: float) -> None:
    free_gb = shutil.disk_usage(folder).free / 1e9
    if free_gb < needed_gb:
        raise OSError(
            f"{needed_gb:.1f} GB are needed in {folder.parent}, {free_gb:.1f} GB are free"
        )


def main(name: str) -> int:
    """Fetch the named model. The reason for a failure is the one line on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        fetch(BY_NAME[name])
    except Exception as error:  # The hub's client raises many kinds; all mean "not fetched".
        print(next(iter(str(error).splitlines()), type(error).__name__))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
