"""A photo that is stored turned is held as a view. These keep it from being read against the grain."""

from collections.abc import Callable
from itertools import product

import numpy as np

from .picture import Pixels

_TILE = 256


def is_transposed(pixels: Pixels) -> bool:
    return bool(abs(pixels.strides[0]) < abs(pixels.strides[1]))


def as_stored(pixels: Pixels, work: Callable[[Pixels], Pixels]) -> Pixels:
    """`work` on the pixels in the order of memory, with its result turned back."""
    flip = tuple(slice(None, None, -1 if stride < 0 else 1) for stride in pixels.strides[:2])
    axes = (1, 0, 2) if is_transposed(pixels) else (0, 1, 2)
    return work(pixels[flip].transpose(axes)).transpose(axes)[flip]


def in_rows(pixels: Pixels) -> Pixels:
    """With each row in one piece. NumPy's own copy of a turned view takes three times as long."""
    height, width, channels = pixels.shape
    if pixels.strides[1] == channels * pixels.itemsize:
        return pixels
    rows = np.empty(pixels.shape, pixels.dtype)
    for top, left, channel in product(range(0, height, _TILE), range(0, width, _TILE), range(channels)):
        tile = np.s_[top : top + _TILE, left : left + _TILE, channel]
        rows[tile] = pixels[tile]
    return rows
