"""Weighted F (Margolin, Zelnik-Manor, Tal, CVPR 2014)."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

_HALF_LIFE = 5  # pixels, of the discount on errors near the object
_FAR = 100  # pixels; the discount there is a millionth
_TAPS = np.exp(-(np.arange(-3, 4) ** 2) / (2 * 5**2))
_REACH = 4  # the nearest object pixel of any pixel under the taps is within 3 * sqrt(2)
# Of pixels that are equally near, the leftmost counts, and then the topmost.
_STEPS = sorted(product(range(-_REACH, _REACH + 1), repeat=2), key=lambda s: (s[0] ** 2 + s[1] ** 2, s[::-1]))


def weighted_f(shares: NDArray[np.float64], truth: NDArray[np.bool_]) -> float:
    """For a map in 0..1. A miss among hits counts less, and a false alarm far from the object more."""
    if not truth.any():
        return 0.0
    squared = _squared_distances(truth)
    weights = 2 - 0.5 ** (np.sqrt(np.arange(_FAR**2 + 1)) / _HALF_LIFE)
    false_alarms = (shares * weights[squared])[~truth].sum()
    misses = _spread_outwards(1 - shares, truth, (squared > 0) & (squared <= 18))
    hits = (1 - np.minimum(misses, _blurred(misses))[truth]).sum()
    return float(2 * hits / (hits + false_alarms + truth.sum()))


def _squared_distances(mask: NDArray[np.bool_]) -> NDArray[np.int16]:
    """To the nearest true pixel: exact up to `_FAR`, and else that. First along rows, then down columns."""
    columns = np.arange(mask.shape[1], dtype=np.int32)
    to_left, to_right = (
        columns - np.maximum.accumulate(np.where(each, columns, -_FAR), axis=1)
        for each in (mask, mask[:, ::-1])
    )
    along = np.minimum(to_left, to_right[:, ::-1]).clip(max=_FAR).astype(np.int16) ** 2
    nearest: NDArray[np.int16] = along.copy()
    for step in range(1, min(_FAR, len(mask))):
        moved = along + np.int16(step**2)
        np.minimum(nearest[step:], moved[:-step], out=nearest[step:])
        np.minimum(nearest[:-step], moved[step:], out=nearest[:-step])
    return nearest


def _spread_outwards(
    values: NDArray[np.float64], mask: NDArray[np.bool_], rim: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Gives each pixel of `rim`, in place, the value of the nearest one of `mask`."""
    padded, (rows, columns) = np.pad(mask, _REACH), np.nonzero(rim)
    for down, across in _STEPS:
        found = padded[rows + _REACH + down, columns + _REACH + across]
        values[rows[found], columns[found]] = values[rows[found] + down, columns[found] + across]
        rows, columns = rows[~found], columns[~found]
    return values


def _blurred(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """By a 7 x 7 Gaussian, with zeros outside."""
    for _ in range(2):
        padded = np.pad(values, ((3, 3), (0, 0)))
        values = (np.lib.stride_tricks.sliding_window_view(padded, 7, axis=0) @ (_TAPS / _TAPS.sum())).T
    return values
