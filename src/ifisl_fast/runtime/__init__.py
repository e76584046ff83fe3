"""ONNX Runtime and the core, set up to be good guests in someone's process."""

from .._core import default_threads
from .sessions import open_session

__all__ = ["default_threads", "open_session"]
