"""A model file and its ONNX Runtime sessions, loaded once for each process."""

import ctypes
import functools
import os
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import ModelError
from .runtime import open_session

_MAX_MODEL_BYTES = 2**31  # protobuf's limit


class Network:
    def __init__(self, model: bytes) -> None:
        self.info = _core.read_model_info(model)
        self._model = model
        self._outputs = self.info.outputs
        self._sessions: dict[int, Any] = {}
        _networks.add(self)

    def session(self, threads: int) -> Any:
        if threads not in self._sessions:
            with _lock:
                if threads not in self._sessions:
                    try:
                        self._sessions[threads] = open_session(self._model, threads)
                    except Exception as error:  # the runtime's exceptions have no common base
                        raise ModelError(f"ONNX Runtime cannot open the model: {error}") from error
        return self._sessions[threads]

    def run(self, image: NDArray[np.uint8], threads: int) -> dict[str, NDArray[Any]]:
        session = self.session(threads)
        try:
            return dict(zip(self._outputs, session.run(self._outputs, {"image": image}), strict=True))
        except MemoryError:
            raise
        except Exception as error:
            raise ModelError(f"ONNX Runtime cannot run the model: {error}") from error

    def abandon_sessions(self) -> None:
        """Their threads did not survive a fork, so using them, or even freeing them, would hang or crash."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sessions))
        self._sessions = {}


_networks: weakref.WeakSet[Network] = weakref.WeakSet()
_lock = threading.Lock()


def load_network(path: Path, remedy: str) -> Network:
    """The shared network for this file as it is now. `remedy` ends the message if the file is unusable."""
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > _MAX_MODEL_BYTES:
            raise ModelError("this is not a model file")
        with _lock:
            return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}. {remedy}") from error
    except ModelError as error:
        raise ModelError(f"{path}: {error}. {remedy}") from None


@functools.lru_cache(maxsize=4)
def _read(path: Path, _version: tuple[int, ...]) -> Network:
    return Network(path.read_bytes())


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    for network in _networks:
        network.abandon_sessions()


os.register_at_fork(after_in_child=_after_fork)
