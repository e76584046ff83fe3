"""Writes models to disk, whole or not at all."""

from pathlib import Path

from filelock import FileLock

from ..atomic import remove_leftovers, replacing
from ..errors import ModelError
from .building import build


def write_model(path: Path, name: str, precision: str, weights: Path | None, head: Path | None) -> None:
    if any(source and source.resolve() == path.resolve() for source in (weights, head)):
        raise ValueError(f"the output {path} is also an input; pass another name for it")
    model = build(name, precision, weights, head)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(model)
    except OSError as error:
        raise _unwritable(path, error) from error


def fill_cache(path: Path, name: str, precision: str, *, weights: Path | None, overwrite: bool) -> None:
    """Of several processes that find `path` missing, one exports and the others wait for it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / "lock"):
            remove_leftovers(path.parent)
            if overwrite or not path.is_file():
                write_model(path, name, precision, weights, None)
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> ModelError:
    return ModelError(
        f"cannot write the model {path}: {error.strerror or error}. Free some space there, or choose "
        "a writable folder (IFISL_FAST_CACHE sets the cache's)"
    )
