"""The object without its background."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..images import ImageLike, is_one_image, load
from ..images.picture import Picture, has_transparency, split_alpha

type Colour = str | Sequence[int]
type Background = Colour | ImageLike | Backdrop | None
type Loader = Callable[[ImageLike], Picture]

BLUR = "blur"
_NOTHING = 0, 0, 0, 0


class Backdrop:
    """What goes behind the objects: an sRGB `colour` in RGB order, their own ground blurred, or a picture."""

    def __init__(
        self, colour: tuple[int, ...] = _NOTHING, *, blur: bool = False, picture: Picture | None = None
    ) -> None:
        if picture and not has_transparency(picture.pixels):
            picture = replace(picture, pixels=split_alpha(picture.pixels)[0])
        self.colour, self.blur, self.picture = colour, blur, picture
        self.is_opaque = blur or (picture.pixels.shape[2] % 2 == 1 if picture else len(colour) == 3)
        self.has_hue = picture is not None or len(set(colour[:3])) > 1
        self._last: tuple[object, Picture] | None = None

    @classmethod
    def of(cls, background: Background, bgr: bool = False, loader: Loader = load) -> Backdrop:
        """`bgr` is the order of a colour's levels."""
        given: Any = background
        if given is None or isinstance(given, Backdrop):
            return given or cls()
        if isinstance(given, str) and given.lower() == BLUR:
            return cls(blur=True)
        # Services pass on their users' colours, so a string must never open a file.
        if not isinstance(given, str) and is_one_image(given):
            return cls(picture=loader(given))
        levels = parse_colour(given, bgr)
        return cls((*levels[:3][:: -1 if bgr else 1], *levels[3:]))

    def behind(self, front: Picture) -> Picture | None:
        """The picture at the size of `front`, and in its colours. The last is kept, for a video's frames."""
        if self.picture is None:
            return None
        shape, last = front.pixels.shape[:2], self._last
        if last is None or last[0] != (shape, front.icc):
            same = front.icc and front.icc == self.picture.icc
            fitted = _covering(self.picture if same else self._in_srgb, shape)
            last = self._last = (shape, front.icc), fitted if same else fitted.in_profile(front.icc)
        return last[1]

    @cached_property
    def _in_srgb(self) -> Picture:
        assert self.picture
        return self.picture.in_srgb()


def cut_out(picture: Picture, saliency: NDArray[Any], background: Background = None) -> NDArray[Any]:
    """The picture with `saliency` (float32 in 0..1, or uint8) as its alpha, over `background`.

    The result is in the picture's dtype and channel order. It has three channels over an opaque background,
    and otherwise four, with straight alpha. No pixel becomes more opaque than it was, and none that is
    removed can be brought back. A colour is as for `parse_colour`.
    """
    backdrop = Backdrop.of(background, picture.bgr)
    rgba = (*backdrop.colour, 255)[:4]
    rgba = picture.levels_of(rgba) if rgba[3] else rgba
    result = np.empty((*picture.pixels.shape[:2], 3 if backdrop.is_opaque else 4), picture.pixels.dtype)
    return _blend(picture, saliency, result, rgba, backdrop.behind(picture), backdrop.blur)


def laid_over(picture: Picture, background: Background) -> NDArray[Any]:
    """As `cut_out`, with all of the picture kept."""
    return cut_out(picture, np.full(picture.pixels.shape[:2], 255, np.uint8), background)


def _covering(picture: Picture, shape: tuple[int, ...]) -> Picture:
    """The core scales a background, so this is one with nothing before it."""
    if picture.pixels.shape[:2] == shape:
        return picture
    nothing = Picture.of(np.broadcast_to(np.uint8(0), (*shape, 1)))
    pixels = np.empty((*shape, 4 - picture.pixels.shape[2] % 2), picture.pixels.dtype)
    return Picture.of(_blend(nothing, np.zeros(shape, np.uint8), pixels, _NOTHING, picture, False))


def _blend(
    front: Picture,
    saliency: NDArray[Any],
    out: NDArray[Any],
    rgba: Sequence[int],
    back: Picture | None,
    blur: bool,
) -> NDArray[Any]:
    behind, bgr = (back.pixels, back.bgr) if back else (None, False)
    alpha, colour = np.ascontiguousarray(saliency), [level / 255 for level in rgba]
    _core.cut_out(front.pixels, front.bgr, alpha, out, colour, behind, bgr, blur)
    return out


def parse_colour(colour: Colour, bgr: bool = False) -> tuple[int, ...]:
    """Three levels in 0..255, then alpha unless it is opaque.

    `colour` is a CSS colour such as "white", "#ff880080" or "transparent", which is reordered for `bgr`; or
    three or four integers in 0..255, which are not.
    """
    levels: Any = colour
    if isinstance(colour, str):
        from PIL import ImageColor

        try:
            rgba = (0, 0, 0, 0) if colour.lower() == "transparent" else ImageColor.getrgb(colour)
        except ValueError:
            raise ValueError(
                f'{colour!r} is no colour; pass one like "white". For a background image, pass a Path'
            ) from None
        levels = (*rgba[:3][:: -1 if bgr else 1], *rgba[3:])
    if np.shape(levels) not in ((3,), (4,)) or not all(
        isinstance(level, Integral) and 0 <= int(level) <= 255 for level in levels
    ):
        raise ValueError(
            f'the background is {colour!r}; pass three or four integers in 0..255, or a name like "white"'
        )
    return tuple(map(int, levels[:3] if levels[-1] == 255 else levels))
