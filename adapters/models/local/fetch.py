"""Downloads a model and converts it.

The work runs as a process of its own, because neither step can be stopped in a thread. All work is
done in a scratch folder and ends with one rename, so an interruption never leaves half a model
in place.
"""

import asyncio
import shutil
import signal
import sys
from pathlib import Path

from filelock import FileLock

from adapters.models.local.catalogue import BY_NAME, EDITOR, Weights
from adapters.models.local.checks import check_processor
from core.errors import ProviderError


async def fetched(weights: Weights) -> Path:
    """The model's file, downloaded first if it is not in the cache."""
    if weights.file.exists():
        return weights.file
    if weights is not EDITOR:
        await check_processor()
    # -P: a folder called `core` or `adapters` in the working directory must not be imported.
    fetcher = await asyncio.create_subprocess_exec(
        sys.executable,
        *("-P", "-m", "adapters.models.local.fetch", weights.name),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        reason, _ = await fetcher.communicate()
    finally:
        if fetcher.returncode is None:
            fetcher.kill()
            await fetcher.wait()
    if fetcher.returncode != 0:
        cause = reason.decode(errors="replace").strip() or "it was interrupted"
        raise ProviderError(f"Could not fetch {weights.name}: {cause}")
    return weights.file


def fetch(weights: Weights) -> None:
    scratch = weights.file.with_suffix(".partial")
    scratch.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(weights.file.with_suffix(".lock")):
        if weights.file.exists():
            return
        scratch.mkdir(exist_ok=True)
        # Finished downloads are kept from an interrupted run; nothing else can be resumed.
        for leftover in scratch.rglob("*.incomplete"):
            leftover.unlink()
        made = scratch / "made"
        shutil.rmtree(made, ignore_errors=True)
        made.mkdir()
        downloaded_gb = sum(file.stat().st_size for file in scratch.glob("*.safetensors")) / 1e9
        _require_space(scratch.parent, weights.needed_gb - downloaded_gb)
        print(
            f"Fetching {weights.name} ({weights.checkpoint_gb:g} GB) into {scratch.parent}. "
            "This happens once.",
            file=sys.stderr,
        )
        ready = made / weights.file.name
        _convert(weights, weights.checkpoint.fetch(scratch), ready)
        ready.replace(weights.file)
        shutil.rmtree(scratch)


def _convert(weights: Weights, checkpoint: Path, out: Path) -> None:
    """Each needs a library that the other can do without."""
    if weights is EDITOR:
        from adapters.models.editor.convert import write_editor

        write_editor(checkpoint, out)
    else:
        from adapters.models.local.convert import write_gguf

        write_gguf(checkpoint, out, weights.quantisation)


def _require_space(folder: Path, needed_gb: float) -> None:
    free_gb = shutil.disk_usage(folder).free / 1e9
    if free_gb < needed_gb:
        raise OSError(f"{needed_gb:.1f} GB are needed in {folder}, {free_gb:.1f} GB are free")


def main(name: str) -> int:
    """Fetch the named model. The reason for a failure is the one line on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        fetch(BY_NAME[name])
    except (OSError, ProviderError) as error:
        print(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
