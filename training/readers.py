"""Reads each kind of set in its authors' form, and stores it as training photos."""

from collections.abc import Callable, Iterable
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from scipy.io import loadmat
from tqdm import tqdm

from ifisl_fast.evaluation import read_map
from ifisl_fast.export.ops import Array
from ifisl_fast.images import load
from ifisl_fast.images.picture import full_scale

from .photos import Photo, extent, save_photo
from .sources import Source

_HAIR, _HAT, _SKIN, _GLASSES = 19, 20, 41, (17, 47)  # in Clothing Co-Parsing's list of parts


def read_rgba(file: Path) -> tuple[Array, Array | None]:
    """8-bit RGB as a viewer shows it, and the alpha if there is one."""
    pixels = load(file).in_srgb().pixels
    if pixels.dtype != np.uint8:
        pixels = np.rint(pixels * np.float32(255 / full_scale(pixels.dtype))).astype(np.uint8)
    alpha = np.ascontiguousarray(pixels[..., -1]) if pixels.shape[2] % 2 == 0 else None
    return np.ascontiguousarray(pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., [0, 0, 0]]), alpha


def read_rgb(file: Path) -> Array:
    """On white where it is transparent."""
    pixels, alpha = read_rgba(file)
    return pixels if alpha is None else np.uint8(np.rint(255 - (255 - pixels) * (alpha[..., None] / 255)))


def draw_heads(shape: tuple[int, ...], boxes: Iterable[Iterable[float]]) -> Array:
    """A cone for each (left, top, right, bottom), so that heads that touch keep peaks of their own."""
    y, x = (axis.astype(np.float32) for axis in np.ogrid[: shape[0], : shape[1]])
    plane = np.zeros(shape[:2], np.float32)
    for left, top, right, bottom in boxes:
        radii = ((2 * x - left - right) / (right - left)) ** 2 + (
            (2 * y - top - bottom) / (bottom - top)
        ) ** 2
        plane = np.maximum(plane, 1.5 - radii)
    return np.uint8(255 * plane.clip(0, 1))


def _beside(file: Path, folder: str, suffix: str) -> Path:
    return file.parents[1] / folder / f"{file.stem}{suffix}"


def _masks(file: Path) -> Photo:
    return Photo.of(read_rgb(file), read_map(_beside(file, "masks", ".png")))


def _empty(file: Path) -> Photo:
    pixels = read_rgb(file)
    return Photo.of(pixels, *np.zeros((2, *pixels.shape[:2]), np.uint8))


def _rgba(file: Path) -> Photo | None:
    pixels, alpha = read_rgba(file)
    if alpha is None or not 0.03 < alpha.mean() / 255 < 0.99:
        return None
    # The colours are spread under the transparent part, where resizing and JPEG would mix them into the edge.
    weights = alpha[..., None].astype(np.float32)
    spread = cv2.blur(pixels * weights, (25, 25)) / (cv2.blur(weights, (25, 25))[..., None] + 1e-3)
    photo = Photo.of(np.where(weights > 32, pixels, np.uint8(spread.clip(0, 255))), alpha)
    return photo.cut(*extent(alpha))


def _pets(file: Path) -> Photo:
    pixels, notes = read_rgb(file), _beside(file, "heads", ".xml")
    if not notes.exists():
        return Photo.of(pixels)
    boxes = [[float(side.text or "") for side in box] for box in ElementTree.parse(notes).iter("bndbox")]
    return Photo.of(pixels, heads=draw_heads(pixels.shape, boxes))


def read_landmarks(file: Path) -> Array:
    return np.loadtxt(_beside(file, "landmarks", ".pts"), comments=("version", "n_points", "{", "}"))


def head_around(points: Array) -> tuple[float, float, float, float]:
    """Left, top, right, bottom. The 68 points end at the eyebrows, and the skull is half as high again."""
    (left, top), (right, bottom) = points.min(0), points.max(0)
    ear = 0.1 * (right - left)
    return left - ear, top - 0.5 * (bottom - top), right + ear, bottom


def _landmarks(file: Path) -> Photo:
    """The photo around one face."""
    pixels, points = read_rgb(file), read_landmarks(file)
    (left, top), (right, bottom) = points.min(0), points.max(0)
    size = max(right - left, bottom - top)
    heads = draw_heads(pixels.shape, [head_around(points)])
    corner = np.array([top - 1.2 * size, (left + right) / 2 - 1.7 * size])
    return Photo.of(pixels, heads=heads).cut(corner, np.array([4.2, 3.4]) * size)


def _parts(file: Path) -> Photo | None:
    """A standing person, whose head is what the top eighth has of hair, hat, skin and glasses."""
    if not (notes := _beside(file, "parts", ".mat")).exists():
        return None
    parts = loadmat(notes)["groundtruth"]
    mask = cv2.morphologyEx(np.uint8(parts > 0) * 255, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    (top, _), (height, _) = extent(mask)
    bottom = top + round(height / 7)
    (_, left), (_, width) = extent(255 * np.isin(parts[: top + height // 9], [_HAIR, _HAT, _SKIN, *_GLASSES]))
    heads = draw_heads(mask.shape, [(left, top, left + width, bottom)]) if width < bottom - top + 20 else None
    return Photo.of(read_rgb(file), mask, heads)


READERS: dict[str, Callable[[Path], Photo | None]] = {
    "images": lambda file: Photo.of(read_rgb(file)),  # images/
    "empty": _empty,  # images/
    "masks": _masks,  # images/, masks/*.png
    "rgba": _rgba,  # rgba/
    "pets": _pets,  # images/, heads/*.xml
    "landmarks": _landmarks,  # images/, landmarks/*.pts
    "parts": _parts,  # images/, parts/*.mat
}


def shrunk(photo: Photo, longest_side: int) -> Photo:
    return photo.resized(*photo.shape * min(1, longest_side / photo.shape.max()))


def prepare(source: Source, data: Path, work: Path) -> None:
    """Stores the photos of `source` that `work` does not have yet."""
    folder = work / "photos" / source.name
    folder.mkdir(parents=True, exist_ok=True)
    for file in tqdm(source.files(data / source.name), source.name, mininterval=10):
        path = folder / f"{file.stem}.jpg"
        if not path.exists() and (photo := READERS[source.reader](file)):
            save_photo(path, shrunk(photo, source.longest_side))
