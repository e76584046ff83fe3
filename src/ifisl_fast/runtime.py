"""ONNX Runtime, set up to be a good guest in someone's process."""

import os
from typing import TYPE_CHECKING

from ._core import default_threads

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

__all__ = ["default_threads", "open_session"]

# The runtime reads this once, as it loads; no later call stops all of its telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open_session(model: bytes, threads: int) -> "InferenceSession":
    """A CPU session that prints nothing and whose workers sleep between runs."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
