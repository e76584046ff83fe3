"""A cut-out on a canvas: of a given size, with room around the object.

The object is centred, unless the photo cuts it off: it then stands on that side of the canvas.
"""

import numbers
import operator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..images.picture import Picture, full_scale
from .cutout import Backdrop, cut_out, laid_over
from .footprint import Alpha, Footprint
from .limits import Size
from .shadow import cast_shadow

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

    def size_around(self, footprint: Footprint) -> Size:
        extent = np.array(footprint.box[2:])
        margin = round(extent.max() * self.padding / (1 - 2 * self.padding))
        width, height = self.size or extent + margin * _free_sides(footprint)
        return int(width), int(height)

    def draw(
        self,
        picture: Picture,
        saliency: Alpha,
        backdrop: Backdrop,
        footprint: Footprint,
        shadow: bool = False,
    ) -> NDArray[Any]:
        """As `cut_out`, with the footprint in its place."""
        width, height = self.size_around(footprint)
        size = np.array([width, height])
        origin, scale = self._place(footprint, size)

        def placed(alpha: Alpha) -> Picture:
            return _placed(replace(picture, pixels=cut_out(picture, alpha)), origin, scale, size)

        if backdrop.blur:  # the ground moves with the object, and is continued where the photo ends
            ground = placed((saliency < full_scale(saliency.dtype) / 16) * np.uint8(255))
            blurred = cut_out(ground, np.zeros((height, width), np.uint8), backdrop)
            backdrop = Backdrop(picture=replace(ground, pixels=blurred))
        layer = placed(saliency)
        pixels = laid_over(layer, backdrop)
        if shadow and not footprint.cut[3]:
            cast_shadow(pixels, layer.pixels[..., 3])
        return pixels

    def _place(self, footprint: Footprint, size: NDArray[Any]) -> tuple[NDArray[Any], float]:
        """Where the picture's top left corner goes, and its scale."""
        corner, extent = np.array(footprint.box[:2]), np.array(footprint.box[2:])
        room = (1 - self.padding * _free_sides(footprint)) * size
        scale = float((room / extent).min()) if self.size else 1.0
        left, top, right, bottom = footprint.cut
        # The share of the spare room that lies before the object. Of opposite cuts, it goes to the far longer
        # one, or to the bottom.
        alike = abs(right - left) <= (extent[1] / 3 if left and right else 0)
        across = 0.5 if alike else 1 if right > left else 0
        before = np.array([across, 1 if bottom else 0 if top else 0.5])
        return before * (size - scale * extent) - scale * corner, scale


def _free_sides(footprint: Footprint) -> NDArray[Any]:
    """How many sides need a margin, across and down."""
    return np.asarray(2 - np.count_nonzero(np.reshape(footprint.cut, (2, 2)), axis=0))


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
