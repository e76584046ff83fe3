"""Where exported models are kept. Every start-up runs this, so it stays light."""

import os
import zlib
from pathlib import Path

from .. import _core
from .registry import EXTENDS, NAMES, PRECISIONS

# CMake installs it beside the extension, which in an editable install is apart from this file.
DATA = Path(_core.__file__).with_name("onnx_models")


def cache_folder() -> Path:
    if folder := os.environ.get("IFISL_FAST_CACHE"):
        return Path(folder).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("ifisl_fast", appauthor=False)


def shipped_model(name: str, precision: str) -> Path | None:
    """The file, if the package holds the whole model. It then needs no cache."""
    if name not in NAMES:
        raise ValueError(f"there is no model {name!r}; pass one of {', '.join(NAMES)}")
    if precision not in PRECISIONS:
        raise ValueError(f"there is no precision {precision!r}; pass one of {', '.join(PRECISIONS)}")
    path = DATA / name / f"{precision}.onnx"
    return path if path.is_file() else None


def folders_of(name: str) -> list[Path]:
    """The folder of the model that it extends, if any, and then its own."""
    return [DATA / each for each in dict.fromkeys((EXTENDS.get(name, name), name))]


def cache_path(name: str, precision: str) -> Path:
    """The file's name holds a digest of the recipe, its data and the export code, so none goes stale."""
    digest, package = 0, Path(__file__).parents[1]
    for folder in (*folders_of(name), package / "export", package / "models"):
        for file in sorted(folder.iterdir()):
            if file.suffix in (".toml", ".json", ".onnx", ".py"):
                digest = zlib.crc32(file.read_bytes(), digest)
    return cache_folder() / name / f"{precision}-{digest:08x}.onnx"
