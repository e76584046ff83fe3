"""What the timing run works on."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from ifisl_fast import models
from reference.resampling import Array
from tests.seeded import seeded_vgg19_weights

# timer(table, row, column, function, seconds, **facts). Facts: "samples" are the times, when they were
# taken in another process; "per" divides the time; "stages" holds each stage's times;
# "rows" is a whole table, measured elsewhere.
Timer = Callable[..., None]

PHOTO = Path(__file__).parents[1] / "onnx_models" / "photos" / "astronaut.jpg"
SIZES = {
    "64 px": (64, 64),
    "400 x 300": (400, 300),
    "1080p": (1920, 1080),
    "12 MP": (4000, 3000),
    "48 MP": (8000, 6000),
}
WEB = "400 x 300"


@functools.cache
def photo(size: str = WEB) -> Array:
    return np.array(Image.open(PHOTO).resize(SIZES[size], Image.Resampling.BICUBIC))


@functools.cache
def model_file(name: str, precision: str, folder: Path) -> Path:
    """VGG19 has seeded weights, which time as real ones do."""
    if name != "vgg19":
        return models.cached_model(name, precision=precision)
    weights = seeded_vgg19_weights(folder / "vgg19.safetensors")
    return models.export(name, folder / f"vgg19-{precision}.onnx", weights=weights, precision=precision)
