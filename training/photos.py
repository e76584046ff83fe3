"""Photos and their labels, kept on disk at a size that suits training.

A set is a folder. Beside NAME.jpg lie NAME.mask.png and NAME.heads.png, where those labels are known. A
cut-out is a photo too, whose mask is its alpha.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ifisl_fast.atomic import write
from ifisl_fast.export.ops import Array


def resize(image: Array, height: int, width: int) -> Array:
    shrinks = height * width < image.shape[0] * image.shape[1]
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


@dataclass(frozen=True)
class Photo:
    """uint8 arrays of one size."""

    pixels: Array  # [H, W, 3], RGB
    mask: Array  # [H, W]
    heads: Array  # [H, W]: 255 in the middle of each head, falling through 128 at its outline
    mask_weight: float = 1  # how much the label counts; 0 if it is not known
    heads_weight: float = 1

    @classmethod
    def of(cls, pixels: Array, mask: Array | None = None, heads: Array | None = None) -> Photo:
        blank = np.zeros(pixels.shape[:2], np.uint8)
        planes = blank if mask is None else mask, blank.copy() if heads is None else heads
        return cls(pixels, *planes, float(mask is not None), float(heads is not None))

    @property
    def shape(self) -> Array:
        return np.array(self.mask.shape)

    def moved(self, change: Callable[[Array], Array]) -> Photo:
        """After one change of geometry to the pixels and the labels."""
        return replace(self, pixels=change(self.pixels), mask=change(self.mask), heads=change(self.heads))

    def cut(self, corner: Array, size: Array) -> Photo:
        """The part of a window that lies inside."""
        start, stop = np.maximum(corner, 0).astype(int), np.ceil(corner + size).astype(int)
        return self.moved(lambda plane: plane[start[0] : stop[0], start[1] : stop[1]])

    def resized(self, height: float, width: float) -> Photo:
        return self.moved(lambda plane: resize(plane, max(1, round(height)), max(1, round(width))))


def extent(plane: Array) -> tuple[Array, Array]:
    """The corner and size, as (y, x), of all that is 128 or more; of the whole plane if nothing is."""
    x, y, width, height = cv2.boundingRect(np.uint8(plane > 127))
    return (
        (np.array([y, x]), np.array([height, width])) if width else (np.zeros(2, int), np.array(plane.shape))
    )


def label_path(photo: Path, label: str) -> Path:
    return photo.with_suffix(f".{label}.png")


def _write(path: Path, image: Array, *options: int) -> None:
    write(path, cv2.imencode(path.suffix, image, options)[1].tobytes())


def save_label(photo: Path, label: str, plane: Array) -> None:
    _write(label_path(photo, label), plane)


def save_photo(path: Path, photo: Photo) -> None:
    """The pixels come last, so a photo that exists is complete."""
    if photo.mask_weight:
        save_label(path, "mask", photo.mask)
    if photo.heads_weight:
        save_label(path, "heads", photo.heads)
    _write(path, photo.pixels[..., ::-1], cv2.IMWRITE_JPEG_QUALITY, 95)


def read_photo(path: Path, mask: str = "mask", heads: str = "heads") -> Photo:
    """The photo with the labels of those names."""
    files = (label_path(path, label) for label in (mask, heads))
    planes = (cv2.imread(file, cv2.IMREAD_GRAYSCALE) if file.exists() else None for file in files)
    return Photo.of(cv2.imread(path, cv2.IMREAD_COLOR_RGB), *planes)
