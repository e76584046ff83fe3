"""Where a cut-out's objects are, leaving specks out, and on which sides the photo cuts them off."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..images.picture import full_scale

type Alpha = NDArray[Any]
type Cell = tuple[int, int]

_CELLS = 64  # along the objects' longer side; parts in cells that touch are one
_FAINT = 1 / 8  # of full opacity, as for the core's bounds
_SPECK = 0.02  # of the largest part's area
_SHORTEST_CUT = 0.06  # of the objects' side


class Footprint(NamedTuple):
    box: tuple[int, ...]
    cut: tuple[int, ...] = (0,) * 4
    """The pixels along the photo's left, top, right and bottom edge at which it cuts the objects off."""

    @classmethod
    def of(cls, alphas: Sequence[Alpha]) -> Footprint | None:
        """Over all of an animation's frames. None if they are empty."""
        found = [(alpha, box) for alpha in alphas if (box := _core.bounds_of(alpha))]
        if not (whole := around([box for _, box in found])):
            return None
        return cls(whole, tuple(map(max, zip(*(_cut_lengths(*each) for each in found), strict=True))))


def around(boxes: Sequence[Sequence[int]]) -> tuple[int, ...] | None:
    if not boxes:
        return None
    corners, extents = np.hsplit(np.array(boxes), 2)
    first, last = corners.min(axis=0), (corners + extents).max(axis=0)
    return (*first.tolist(), *(last - first).tolist())


def without_specks(alpha: Alpha, keep: Sequence[Sequence[float]] = ()) -> Alpha:
    """Less the small parts that lie apart from the rest. A part with a point to `keep` is no speck."""
    if not (box := _core.bounds_of(alpha)):
        return alpha
    x, y, width, height = box
    side = -(-max(width, height) // _CELLS)
    strips = [alpha[top : top + side, x : x + width] for top in range(y, y + height, side)]
    starts = range(0, width, side)
    peaks = np.maximum.reduceat([strip.max(axis=0) for strip in strips], starts, axis=1)
    parts = list(_parts(peaks > _FAINT * full_scale(alpha.dtype)))
    if len(parts) == 1:
        return alpha
    masses = np.add.reduceat([strip.sum(axis=0, dtype=np.float32) for strip in strips], starts, axis=1)
    areas = [sum(masses[cell] for cell in part) for part in parts]
    least, kept = _SPECK * max(areas), {((row - y) // side, (column - x) // side) for column, row in keep}
    specks = [part for part, area in zip(parts, areas, strict=True) if area < least and kept.isdisjoint(part)]
    cleaned = alpha.copy() if specks else alpha
    for row, column in set[Cell]().union(*specks):
        cleaned[y + row * side :, x + column * side :][:side, :side] = 0
    return cleaned


def _parts(occupied: NDArray[np.bool_]) -> Iterator[list[Cell]]:
    """The connected components, by flood fill."""
    left = {(row, column) for row, column in np.argwhere(occupied).tolist()}
    while left:
        part = [left.pop()]
        for row, column in part:
            near = left.intersection(product(range(row - 1, row + 2), range(column - 1, column + 2)))
            left -= near
            part += near
        yield part


def _cut_lengths(alpha: Alpha, box: Sequence[int]) -> Iterator[int]:
    """An object that only touches an edge narrows towards it, and one that is cut off does not."""
    half, (_, _, width, height) = full_scale(alpha.dtype) / 2, box
    for lines, depth, length in (
        (alpha.T, width, height),
        (alpha, height, width),
        (alpha.T[::-1], width, height),
        (alpha[::-1], height, width),
    ):
        # A matte may fade in its outermost pixels.
        edge, inside = (np.count_nonzero(lines[int(share * depth)] > half) for share in (0.004, 0.04))
        yield int(edge) if edge > max(_SHORTEST_CUT * length, inside / 2) else 0
