"""The models: in the package, or else built from published weights on first use and kept in a cache."""

import os
from pathlib import Path

from .cache import cache_folder, cache_path, shipped_model
from .registry import NAMES, PRECISIONS

__all__ = ["NAMES", "PRECISIONS", "cache_folder", "cached_model", "export"]


def cached_model(name: str, *, precision: str = "int8") -> Path:
    """The path of model `name` in the package or the cache. The first call fills the cache if it must."""
    path = shipped_model(name, precision) or cache_path(name, precision)
    if not path.is_file():
        from .storing import fill_cache

        fill_cache(path, name, precision, weights=None, overwrite=False)
    return path


def export(
    name: str,
    output: str | os.PathLike[str] | None = None,
    *,
    weights: str | os.PathLike[str] | None = None,
    head: str | os.PathLike[str] | None = None,
    precision: str = "int8",
) -> Path:
    """Build model `name` afresh, write it to `output` (by default, the cache) and return its path.

    `weights` is the backbone's safetensors or torchvision file, in place of a download. `head` is a
    head that you trained; it needs an `output`, so that the presets stay what they are said to be.
    """
    from .storing import fill_cache, write_model

    shipped = shipped_model(name, precision)
    weights_file, head_file = (None if file is None else Path(file) for file in (weights, head))
    if output is not None:
        write_model(Path(output), name, precision, weights_file, head_file)
        return Path(output)
    if head is not None:
        raise ValueError("a model with your own head is not cached; pass an output file for it")
    if shipped:
        return shipped
    path = cache_path(name, precision)
    fill_cache(path, name, precision, weights=weights_file, overwrite=True)
    return path
