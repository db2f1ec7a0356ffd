"""Opens an encoder on ONNX Runtime."""

from pathlib import Path
from typing import Any


def open_session(model: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The other cores belong to the language model.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
