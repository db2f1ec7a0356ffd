"""Says what keeps the embedded model from running on this machine."""

import asyncio
import signal
import sys
from pathlib import Path

from core.errors import InputError

# Building for the processor at hand is the engine's own way round this.
_TOO_OLD = (
    "This processor lacks AVX2, which the embedded model's engine is built for. Set POLQUAD_MODEL "
    "to a hosted model, or build xllamacpp from source. In a virtual machine, set the CPU type to "
    "host."
)


def check_ending(returncode: int | None) -> None:
    if returncode == -signal.SIGILL:
        raise InputError(_TOO_OLD)


async def check_processor() -> None:
    """By trying, since an engine that was built here runs on any processor."""
    trial = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", "import xllamacpp; xllamacpp.get_system_info()"),
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.DEVNULL,
    )
    check_ending(await trial.wait())


def check_whole(file: Path) -> None:
    """Blocks for seconds. A file that is missing or of another kind is not its concern."""
    from gguf import GGUFReader

    try:
        with file.open("rb") as content:
            if content.read(4) == b"GGUF":
                GGUFReader(file)
    except OSError:
        return
    except (ValueError, IndexError):
        raise InputError(
            f"The model file {file} is cut short or damaged. Delete it, and fetch it again."
        ) from None
