"""The object without its background."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from .images.picture import Picture
from .runtime.exits import native_call

Colour: TypeAlias = str | Sequence[int]


def cut_out(picture: Picture, saliency: NDArray[Any], background: Colour | None = None) -> NDArray[Any]:
    """The picture with `saliency` (float32 in 0..1, or uint8) as its alpha, over `background`.

    The result is in the picture's dtype and channel order. It has three channels over an opaque colour, and
    otherwise four, with straight alpha. No pixel becomes more opaque than it was, and none that is removed
    can be brought back. `background` is as for `parse_colour`.
    """
    levels = (0, 0, 0, 0) if background is None else parse_colour(background, picture.bgr)
    rgba = (*levels[:3][:: -1 if picture.bgr else 1], *levels[3:], 255)[:4]
    rgba = picture.levels_of(rgba) if rgba[3] else rgba
    pixels = picture.pixels
    result = np.empty((*pixels.shape[:2], len(levels)), pixels.dtype)
    with native_call:
        _core.cut_out(pixels, picture.bgr, np.ascontiguousarray(saliency), result, [v / 255 for v in rgba])
    return result


def parse_colour(colour: Colour, bgr: bool = False) -> tuple[int, ...]:
    """Three levels in 0..255, then alpha unless it is opaque.

    `colour` is a CSS colour such as "white", "#ff880080" or "transparent", which is reordered for `bgr`; or
    three or four integers in 0..255, which are not.
    """
    levels: Any = colour
    if isinstance(colour, str):
        from PIL import ImageColor

        rgba = (0, 0, 0, 0) if colour.lower() == "transparent" else ImageColor.getrgb(colour)
        levels = (*rgba[:3][:: -1 if bgr else 1], *rgba[3:])
    if np.shape(levels) not in ((3,), (4,)) or not all(
        isinstance(level, Integral) and 0 <= int(level) <= 255 for level in levels
    ):
        raise ValueError(
            f'the background is {colour!r}; pass three or four integers in 0..255, or a name like "white"'
        )
    return tuple(map(int, levels[:3] if levels[-1] == 255 else levels))
