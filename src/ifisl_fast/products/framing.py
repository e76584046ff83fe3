"""A box of a picture as a picture of its own: cut out, resized, and padded where it reaches outside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compositing.cutout import Colour, cut_out, laid_over
from ..images import Picture
from ..images.picture import full_scale
from ..images.resizing import resized


def framed(
    picture: Picture, box: Sequence[int], size: tuple[int, int] | None, fill: Colour | None
) -> Picture:
    """`box` is in pixels of the full image. With no `fill`, padding has the colour of the picture's edge."""
    start, extent = np.array(box[:2]), np.array(box[2:])
    first, last = np.maximum(start, 0), np.minimum(start + extent, picture.size)
    part, wanted = _cropped(picture, first, last - first), np.array(size or extent)
    # Resizing comes first, so that a thin picture never makes a huge canvas.
    inner = np.rint((last - first) * wanted / extent).clip(1, wanted).astype(int)
    if size:
        part = resized(part, (int(inner[0]), int(inner[1])))
    if (inner == wanted).all():
        return part
    x, y = np.rint((first - start) * wanted / extent).clip(0, wanted - inner).astype(int)
    pixels, filler = (part.pixels, _edge_colour(part.pixels)) if fill is None else _with_fill(part, fill)
    canvas = np.full((*wanted[::-1], len(filler)), filler, pixels.dtype)
    canvas[y : y + inner[1], x : x + inner[0]] = pixels
    padded = part.without_profile() if part.pixels.shape[2] < 3 <= len(filler) else part
    return replace(padded, pixels=canvas, size=(int(wanted[0]), int(wanted[1])))


def _cropped(picture: Picture, corner: NDArray[Any], extent: NDArray[Any]) -> Picture:
    """A JPEG may have been shrunk as it was read."""
    held = np.array(picture.pixels.shape[1::-1])
    width, height = np.rint(extent * held / picture.size).clip(1).astype(int).tolist()
    left, top = np.minimum(np.rint(corner * held / picture.size), held - (width, height)).astype(int)
    return replace(
        picture, pixels=picture.pixels[top : top + height, left : left + width], size=(width, height)
    )


def _edge_colour(pixels: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0))


def _with_fill(part: Picture, fill: Colour) -> tuple[NDArray[Any], NDArray[Any]]:
    """The pixels and the colour, with the same channels. A picture with no alpha stays opaque."""
    part = part.without_profile() if part.pixels.shape[2] < 3 else part
    pixels = laid_over(part, fill)
    opaque = np.full((1, 1, 3), full_scale(pixels.dtype), pixels.dtype)
    return pixels, cut_out(replace(part, pixels=opaque), np.zeros((1, 1), np.uint8), fill)[0, 0]
