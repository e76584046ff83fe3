"""The object without its background."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .images.picture import Picture, full_scale, split_alpha

Colour: TypeAlias = str | Sequence[int]

# Small enough that the float temporaries stay in the processor's cache.
_STRIP_PIXELS = 1 << 16


def cut_out(picture: Picture, saliency: NDArray[Any], background: Colour | None = None) -> NDArray[Any]:
    """The picture with `saliency` (float 0..1, or uint8) as straight alpha, or blended onto `background`.

    The result has four channels, or three on a background, in the picture's dtype and channel order. No
    pixel becomes more opaque than it was. `background` is a CSS colour such as "white" or "#ff8800", or
    three integers in 0..255 in the picture's channel order.
    """
    pixels = picture.pixels
    height, width = pixels.shape[:2]
    if saliency.shape != (height, width):
        raise ValueError(f"the map has shape {saliency.shape}, but the picture needs {(height, width)}")
    scale = full_scale(pixels.dtype)
    rounding = 0 if pixels.dtype.kind == "f" else 0.5
    backdrop = None if background is None else parse_colour(background, picture.bgr)
    result = np.empty((height, width, 4 if backdrop is None else 3), pixels.dtype)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = slice(top, top + rows)
        colour, opacity = split_alpha(pixels[strip])
        alpha = saliency[strip] * np.float32(scale / full_scale(saliency.dtype))
        if opacity is not None:
            np.minimum(alpha, opacity, out=alpha)
        # A plane at a time: NumPy is slow on rows of three.
        planes = [colour[..., channel % colour.shape[2]] for channel in range(3)]
        if backdrop is None:
            planes.append(alpha + rounding)
        else:
            alpha /= scale
            levels = [np.float32(level * scale / 255) for level in backdrop]
            planes = [
                (p - level) * alpha + (level + rounding) for p, level in zip(planes, levels, strict=True)
            ]
        for channel, plane in enumerate(planes):
            result[strip, :, channel] = plane
    return result


def parse_colour(colour: Colour, bgr: bool = False) -> tuple[int, ...]:
    """Three levels in 0..255. Only a CSS colour is reordered for `bgr`."""
    if isinstance(colour, str):
        from PIL import ImageColor

        return ImageColor.getrgb(colour)[:3][:: -1 if bgr else 1]
    if np.shape(colour) != (3,) or not all(isinstance(v, Integral) and 0 <= int(v) <= 255 for v in colour):
        raise ValueError(
            f'the background is {colour!r}; pass three integers in 0..255, or a name like "white"'
        )
    return tuple(map(int, colour))
