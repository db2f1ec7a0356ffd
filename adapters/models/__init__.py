"""Language models and the sentence encoder."""

import os

# Both libraries read these as they load. ONNX Runtime would otherwise keep a device id and send
# usage events to Microsoft from a native thread.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
