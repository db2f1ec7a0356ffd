"""Maps a checkpoint's tensors from disk. The safetensors library cannot give NumPy a bfloat16."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPES = {"BF16": np.uint16, "F32": np.float32, "I64": np.int64}


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    with path.open("rb") as file:
        header_bytes = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_bytes))
    header.pop("__metadata__", None)
    return {
        name: np.memmap(
            path,
            _TYPES[entry["dtype"]],
            "r",
            8 + header_bytes + entry["data_offsets"][0],
            tuple(entry["shape"]),
        )
        for name, entry in header.items()
    }


def as_floats(bfloat16: NDArray[np.uint16]) -> NDArray[np.float32]:
    """A bfloat16 is the upper half of a float32."""
    return (bfloat16.astype(np.uint32) << 16).view(np.float32)
