"""Where exported models are kept. Every start-up runs this, so it stays light."""

import os
import zlib
from pathlib import Path

DATA = Path(__file__).parents[1] / "onnx_models"
NAMES = ("fast", "quality", "vgg19", "vgg16")
PRECISIONS = ("int8", "float")


def cache_folder() -> Path:
    if folder := os.environ.get("IFISL_FAST_CACHE"):
        return Path(folder).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("ifisl_fast", appauthor=False)


def cache_path(name: str, precision: str) -> Path:
    """The file's name holds a digest of the recipe, its data and the export code, so none goes stale."""
    if name not in NAMES:
        raise ValueError(f"there is no model {name!r}; pass one of {', '.join(NAMES)}")
    if precision not in PRECISIONS:
        raise ValueError(f"there is no precision {precision!r}; pass one of {', '.join(PRECISIONS)}")
    digest = 0
    for folder in (DATA / name, Path(__file__).parent, Path(__file__).parents[1] / "export"):
        for file in sorted(folder.iterdir()):
            if file.suffix in (".toml", ".json", ".safetensors", ".py"):
                digest = zlib.crc32(file.read_bytes(), digest)
    return cache_folder() / name / f"{precision}-{digest:08x}.onnx"
