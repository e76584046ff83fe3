"""What each command makes of one file. Nothing here writes, so it can run on any thread or machine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..cutout import cut_out
from ..detector import Detector
from ..images import load
from ..images.encoding import OPAQUE_SUFFIXES, encode, encode_map
from ..result import Location

Geometry: TypeAlias = dict[str, Any]
Rectangle: TypeAlias = tuple[int, int, int, int]


class Rendered(NamedTuple):
    content: bytes
    geometry: Geometry | None


@dataclass(frozen=True)
class Map:
    def render(self, detector: Detector, source: Path | bytes, suffix: str, describe: bool) -> Rendered:
        if not describe:
            return Rendered(encode_map(detector.detect(source, dtype=np.uint8), suffix), None)
        result = detector.analyze(source)
        saliency: NDArray[Any] = result.saliency
        geometry = _geometry(result)
        # On a huge photo, its pixels or a second float map would double the memory.
        del result
        saliency *= 255
        saliency = np.rint(saliency, out=saliency).astype(np.uint8)
        return Rendered(encode_map(saliency, suffix), geometry)


@dataclass(frozen=True)
class Cutout:
    background: tuple[int, ...] | None = None

    def render(self, detector: Detector, source: Path | bytes, suffix: str, describe: bool) -> Rendered:
        if self.background is None and suffix.lower() in OPAQUE_SUFFIXES:
            raise ValueError("a JPEG has no transparency; write a PNG, or pass --background")
        result = detector.analyze(source)
        picture = result.picture
        pixels = cut_out(picture, result.saliency, self.background)
        if self.background is None:
            # Whoever gets the file must not be able to bring the background back.
            visible = pixels[..., 3] > 0
            for channel in range(3):
                pixels[..., channel] *= visible
        if picture.pixels.shape[2] < 3 and len(set(self.background or ())) <= 1:
            # Still grey, so that a grey colour profile still fits.
            pixels = pixels[..., 2:]
        return Rendered(encode(pixels, suffix, icc=picture.icc), _geometry(result) if describe else None)


@dataclass(frozen=True)
class Crop:
    aspect: float = 1.0
    size: tuple[int, int] | None = None
    protect: tuple[Rectangle, ...] = ()

    def render(self, detector: Detector, source: Path | bytes, suffix: str, describe: bool) -> Rendered:
        # Twice the output's size leaves the resampling, not the decoder, to set the sharpness.
        shrink_to = max(512, 2 * max(self.size)) if self.size else None
        picture = load(source, max_pixels=detector.max_pixels, shrink_to=shrink_to)
        location = detector.locate(picture)
        box = location.crop_box(self.aspect, protect=self.protect)
        scale = picture.pixels.shape[1] / picture.size[0]
        left, top, width, height = (round(side * scale) for side in box)
        pixels = picture.pixels[top : top + max(1, height), left : left + max(1, width)]
        geometry = _geometry(location) | {"crop": list(box)} if describe else None
        return Rendered(encode(pixels, suffix, icc=picture.icc, size=self.size), geometry)


Task: TypeAlias = Map | Cutout | Crop


@dataclass(frozen=True)
class Work:
    """A task with all that it needs. `describe` asks for each image's geometry too."""

    task: Task
    detector: Detector
    describe: bool

    def __call__(self, source: Path | bytes, suffix: str) -> Rendered | str:
        """The output, or why this file has none."""
        try:
            return self.task.render(self.detector, source, suffix, self.describe)
        except ValueError as error:
            return str(error).removeprefix(f"cannot read {source}: " if isinstance(source, Path) else "")
        except MemoryError:
            return "there is not enough memory for it; try fewer --threads"


def _geometry(location: Location) -> Geometry:
    return {
        "size": list(location.size),
        "confidence": round(location.confidence, 4),
        "focus": [round(coordinate, 1) for coordinate in location.focus],
        "boxes": [list(box) for box in location.boxes],
    }
