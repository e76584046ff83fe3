"""What the timing run works on."""

import functools
import itertools
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from ifisl_fast import models
from ifisl_fast.images.finding import find_images
from reference.resampling import Array
from tests.seeded import seeded_vgg19_weights

# timer(table, row, column, function, seconds, **facts). Facts: "per" divides the time; "stages" holds each
# stage's times; "rows" are rows of the table, measured elsewhere.
Timer = Callable[..., None]

PHOTO = Path(__file__).parents[1] / "onnx_models" / "photos" / "astronaut.jpg"
"""The one that the code is profiled on."""
SIZES = {
    "64 px": (64, 64),
    "400 x 300": (400, 300),
    "1080p": (1920, 1080),
    "12 MP": (4000, 3000),
    "48 MP": (8000, 6000),
}
WEB, LARGE = "400 x 300", "12 MP"
_MOST_PHOTOS, _MOST_PIXELS = 12, 40_000_000


@functools.cache
def photo(size: str = WEB, file: Path = PHOTO) -> Array:
    return np.array(Image.open(file).convert("RGB").resize(SIZES[size], Image.Resampling.BICUBIC))


class Photos:
    """Some of a folder's photos at each size: the larger, the fewer. Their files are kept in `scratch`."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._sources, self._scratch = [file for file in find_images(folder) if file != PHOTO], scratch

    def arrays(self, size: str) -> list[Array]:
        count = min(max(_MOST_PIXELS // np.prod(SIZES[size]), 1), _MOST_PHOTOS, len(self._sources))
        return [photo(size, file) for file in self._sources[:: len(self._sources) // count][:count]]

    def files(self, size: str, suffix: str = ".jpg") -> list[Path]:
        arrays = self.arrays(size)
        paths = [self._scratch / f"{size}-{number}{suffix}" for number in range(len(arrays))]
        for array, path in zip(arrays, paths, strict=True):
            if not path.exists():
                Image.fromarray(array).save(path, quality=90)
        return paths

    def in_turn(self, size: str, function: Callable[[Array], object]) -> Callable[[], object]:
        """Each call gives `function` the next photo."""
        arrays = itertools.cycle(self.arrays(size))
        return lambda: function(next(arrays))


def in_rotation(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each call's median seconds, after a round to warm up. They take turns, so their ratios are steady."""
    laps = [
        [timeit.timeit(call, "gc.enable()", number=1) for call in calls.values()] for _ in range(1 + rounds)
    ]
    return dict(zip(calls, map(statistics.median, zip(*laps[1:], strict=True)), strict=True))


@functools.cache
def model_file(name: str, precision: str, folder: Path) -> Path:
    """VGG19 has seeded weights, which time as real ones do."""
    if name != "vgg19":
        return models.cached_model(name, precision=precision)
    weights = seeded_vgg19_weights(folder / "vgg19.safetensors")
    return models.export(name, folder / f"vgg19-{precision}.onnx", weights=weights, precision=precision)
