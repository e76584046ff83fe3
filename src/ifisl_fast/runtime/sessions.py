"""A model file and its ONNX Runtime sessions, loaded once for each process."""

import ctypes
import functools
import os
import threading
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from .. import _core
from ..errors import ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# The runtime reads this once, as it loads; no later call stops all of its telemetry.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Tensors = dict[str, NDArray[Any]]


def open_session(model: bytes, threads: int) -> InferenceSession:
    """A CPU session that prints nothing and whose workers sleep between runs."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)


class Model:
    """A graph's session is opened when it is first needed, for each number of threads."""

    def __init__(self, file: bytes) -> None:
        self.info = _core.read_model_info(file)
        self._file = file
        self._outputs = [graph.outputs for graph in self.info.graphs]
        self._sessions: dict[tuple[int, int], Any] = {}
        _models.add(self)

    def session(self, graph: int, threads: int) -> Any:
        if (graph, threads) not in self._sessions:
            with _lock:
                if (graph, threads) not in self._sessions:
                    self._sessions[graph, threads] = self._open(self.info.graphs[graph], threads)
        return self._sessions[graph, threads]

    def run(self, graph: int, inputs: Tensors, threads: int) -> Tensors:
        session, names = self.session(graph, threads), self._outputs[graph]
        try:
            return dict(zip(names, session.run(names, inputs), strict=True))
        except MemoryError:
            raise
        except Exception as error:
            raise ModelError(f"ONNX Runtime cannot run the model: {error}") from error

    def abandon_sessions(self) -> None:
        """Their threads did not survive a fork, so using them, or even freeing them, would hang or crash."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sessions))
        self._sessions = {}

    def _open(self, graph: _core.GraphInfo, threads: int) -> Any:
        try:
            return open_session(self._file[graph.offset : graph.offset + graph.size], threads)
        except Exception as error:  # the runtime's exceptions have no common base
            raise ModelError(f"ONNX Runtime cannot open the model: {error}") from error


_models: weakref.WeakSet[Model] = weakref.WeakSet()
_lock = threading.Lock()


def load_model(path: Path, remedy: str) -> Model:
    """The shared model for this file as it is now. `remedy` ends the message if the file is unusable."""
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > _core.MAX_MODEL_BYTES:
            raise ModelError("this is not a model file")
        with _lock:
            return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}. {remedy}") from error
    except ModelError as error:
        raise ModelError(f"{path}: {error}. {remedy}") from None


@functools.lru_cache(maxsize=4)
def _read(path: Path, _version: tuple[int, ...]) -> Model:
    return Model(path.read_bytes())


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    for model in _models:
        model.abandon_sessions()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
