"""A cut-out on a canvas: of a given size, with the object centred and room around it."""

import numbers
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..images.picture import Picture, full_scale
from .cutout import Backdrop, cut_out, laid_over
from .limits import Allowance, Size

PADDING = 0.1


def check_output_size(size: Any) -> None:
    try:
        width, height = map(operator.index, size)
    except TypeError, ValueError:
        raise TypeError(f"size must be (width, height) in whole pixels, not {size!r}") from None
    if min(width, height) < 1:
        raise ValueError(f"size must be at least one pixel a side, not {size!r}")


@dataclass(frozen=True)
class Canvas:
    """`padding` is the least share of the canvas that stays free on each side."""

    size: tuple[int, int] | None
    padding: float

    @classmethod
    def of(cls, size: tuple[int, int] | None, padding: float | None) -> Canvas | None:
        if size is not None:
            check_output_size(size)
        if padding is not None and not (isinstance(padding, numbers.Real) and 0 <= float(padding) < 0.5):
            raise ValueError(f"padding must be a share of the canvas, from 0 to under 0.5, not {padding!r}")
        return (
            None if size is None and padding is None else cls(size, PADDING if padding is None else padding)
        )

    def size_around(self, extent: Sequence[int]) -> Size:
        """For an object of this width and height."""
        margin = 2 * round(max(extent) * self.padding / (1 - 2 * self.padding))
        width, height = self.size or (extent[0] + margin, extent[1] + margin)
        return int(width), int(height)

    def draw(
        self,
        picture: Picture,
        saliency: NDArray[Any],
        backdrop: Backdrop,
        bounds: Sequence[int] | None,
        max_pixels: int,
    ) -> NDArray[Any]:
        """As `cut_out`, with `bounds` in the middle."""
        bounds = bounds or (0, 0, *picture.size)
        corner, extent = np.array(bounds[:2]), np.array(bounds[2:])
        room = 1 - 2 * self.padding
        width, height = self.size_around(bounds[2:])
        Allowance(max_pixels).check([(width, height)])
        size = np.array([width, height])
        scale = (room * size / extent).min() if self.size else 1.0
        origin = size / 2 - scale * (corner + extent / 2)

        def placed(alpha: NDArray[Any]) -> Picture:
            return _placed(replace(picture, pixels=cut_out(picture, alpha)), origin, scale, size)

        if backdrop.blur:  # the ground moves with the object, and is continued where the photo ends
            ground = placed((saliency < full_scale(saliency.dtype) / 16) * np.uint8(255))
            blurred = cut_out(ground, np.zeros((height, width), np.uint8), backdrop)
            backdrop = Backdrop(picture=replace(ground, pixels=blurred))
        return laid_over(placed(saliency), backdrop)


def around(boxes: Sequence[Sequence[int]]) -> tuple[int, ...] | None:
    if not boxes:
        return None
    corners, extents = np.hsplit(np.array(boxes), 2)
    first, last = corners.min(axis=0), (corners + extents).max(axis=0)
    return (*first.tolist(), *(last - first).tolist())


def _placed(layer: Picture, origin: NDArray[Any], scale: float, size: NDArray[Any]) -> Picture:
    """On a transparent canvas, with its top left corner at `origin`. Only what shows there is resampled."""
    first = np.floor(-origin / scale).clip(0).astype(int)
    last = np.minimum(np.ceil((size - origin) / scale), layer.size).astype(int)
    start = np.rint(origin + scale * first).astype(int).clip(max=size - 1)
    inner = (np.rint(origin + scale * last).astype(int) - start).clip(1)
    pixels = layer.pixels[first[1] : last[1], first[0] : last[0]]
    if (inner != last - first).any():
        from ..images.resizing import resized

        pixels = resized(Picture.of(pixels), (int(inner[0]), int(inner[1]))).pixels
    (left, top), (x, y) = (-start).clip(0), start.clip(0)
    shown = pixels[top : top + size[1] - y, left : left + size[0] - x]
    canvas = np.zeros((size[1], size[0], 4), pixels.dtype)
    canvas[y : y + shown.shape[0], x : x + shown.shape[1]] = shown
    return replace(layer, pixels=canvas, size=(int(size[0]), int(size[1])))
