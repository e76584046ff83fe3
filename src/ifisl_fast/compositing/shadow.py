"""A soft contact shadow: dark where an object meets the floor, and fading where its underside lifts off."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..images.picture import full_scale
from .footprint import Alpha, Footprint, without_specks

_SAMPLES = 96  # columns of the object, each of which casts a blurred spot
_TILE, _INVISIBLE = 256, 0.001  # most tiles are hidden by the object, or all but unshaded
_FLOOR_SLOPE = 0.55  # the floor recedes, so a point this much higher for each step sideways may rest on it
# A tight and a wide shadow. Each has its opacity, then in shares of the object's size: its blur across and
# down, and the height above the floor at which it has faded.
_LAYERS = (0.34, 0.012, 0.013, 0.015), (0.36, 0.055, 0.037, 0.08)


def cast_shadow(pixels: NDArray[Any], alpha: Alpha) -> None:
    """Darken a finished cut-out under the objects that `alpha` marks. Opaque parts of them do not change."""
    alpha = alpha / np.float32(65535) if alpha.dtype == np.uint16 else alpha
    solid = without_specks(np.ascontiguousarray(alpha))
    if not (footprint := Footprint.of([solid])) or footprint.cut[3]:  # its foot is out of the picture
        return
    (rows, columns), shade = _shade(solid, *footprint.box)
    for top, left in product(range(0, shade.shape[0], _TILE), range(0, shade.shape[1], _TILE)):
        tile = np.s_[top : top + _TILE, left : left + _TILE]
        cover = alpha[rows, columns][tile]
        if shade[tile].max() > _INVISIBLE and cover.min() < (opaque := full_scale(alpha.dtype)):
            _darken(pixels[rows, columns][tile], 1 - shade[tile] * (1 - cover / np.float32(opaque)))


def _darken(pixels: NDArray[Any], light: NDArray[Any]) -> None:
    """Lay black over them, with an opacity of 1 - `light`."""
    full = full_scale(pixels.dtype)
    rounding = 0.5 * (full > 1)
    if pixels.shape[2] == 4:
        before = pixels[..., 3] * light
        after = before + full * (1 - light)
        pixels[..., 3] = after.clip(max=full) + rounding
        light = np.divide(before, after, out=np.ones_like(light), where=after > 0)
    for channel in range(3):
        pixels[..., channel] = pixels[..., channel] * light + rounding


def _shade(
    alpha: Alpha, x: int, y: int, width: int, height: int
) -> tuple[tuple[slice, slice], NDArray[np.float32]]:
    """The part of the picture that the shadow reaches, and its opacity there."""
    size, step = (width * height) ** 0.5, max(1, width // _SAMPLES)
    columns = np.arange(x + step // 2, x + width, step)
    covered = alpha[y : y + height, columns] > full_scale(alpha.dtype) / 2
    columns, bottoms = (a[covered.any(axis=0)] for a in (columns, y + height - covered[::-1].argmax(axis=0)))
    floor = (bottoms - _FLOOR_SLOPE * np.abs(columns[:, None] - columns)).max(axis=1, initial=0)
    lift = (floor - bottoms) / size
    _, across, down, fade = _LAYERS[-1]
    top = bottoms[lift < 3 * fade].min(initial=y + height)
    xs = _span(x, x + width, across * size, alpha.shape[1])
    ys = _span(top, y + height, down * size, alpha.shape[0])
    profiles_down, profiles_across = [], []
    for opacity, across, down, fade in _LAYERS:
        spread = max(across * size, step)
        weights = opacity * np.exp(-((lift / fade) ** 2).clip(max=16)) * step / (spread * (2 * np.pi) ** 0.5)
        profiles_down.append(_bells(ys, bottoms, max(down * size, 1)) * weights.astype(np.float32))
        profiles_across.append(_bells(xs, columns, spread))
    return (ys, xs), np.hstack(profiles_down) @ np.hstack(profiles_across).T


def _span(first: int, last: int, blur: float, length: int) -> slice:
    reach = round(3.3 * blur) + 3
    return slice(max(first - reach, 0), min(last + reach, length))


def _bells(span: slice, centres: NDArray[Any], blur: float) -> NDArray[np.float32]:
    """(pixels, centres). The tails are cut, since denormal numbers are slow."""
    distances = (np.arange(span.start, span.stop)[:, None] - centres) / blur
    return np.asarray(np.exp(-(distances**2).clip(max=32) / 2), np.float32)
