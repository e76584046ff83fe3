"""Measures around the true outline: how well another outline follows it, and what is wrong far from it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

CLEAN = 0.3  # a cut-out with less stray than this
_VISIBLE_ERROR = 0.1
_OUTLINE_BAND = 0.004  # of the long side


def boundary_precision_recall(found: Mask, truth: Mask, slack: float = 3) -> tuple[float, float]:
    """The share of each outline that lies within `slack` pixels of the other. Two absent outlines agree."""
    ours, theirs = _outline(found), _outline(truth)
    if not (ours.any() and theirs.any()):
        agree = float(np.array_equal(found, truth))
        return agree, agree
    return float(_dilate(theirs, slack)[ours].mean()), float(_dilate(ours, slack)[theirs].mean())


def stray(alpha: NDArray[Any], truth: NDArray[Any]) -> float:
    """The wisps, holes and missing parts of a cut-out, in percent of the object's area. Under 0.3 is clean.

    It sums the errors of 0.1 or more, farther than 0.4% of the long side from the true outline. Both arrays
    are (height, width): bool, unsigned integers at their full scale, or floats in 0..1. The object is where
    `truth` is a half or more.
    """
    if alpha.ndim != 2 or alpha.shape != truth.shape:
        raise ValueError(
            f"alpha and truth must have one (height, width), not {alpha.shape} and {truth.shape}"
        )
    found, wanted = _shares(alpha, "alpha"), _shares(truth, "truth")
    inside = wanted >= 0.5
    if not inside.any():
        raise ValueError("the truth has no object, and stray is a share of the object's area")
    band = _OUTLINE_BAND * max(inside.shape)
    error = np.abs(found - wanted)
    counts = (error >= _VISIBLE_ERROR) & ~(_dilate(inside, band) & _dilate(~inside, band))
    return float(100 * error[counts].sum() / inside.sum())


def _shares(values: NDArray[Any], name: str) -> NDArray[np.float64]:
    full = np.iinfo(values.dtype).max if values.dtype.kind == "u" else 1
    shares: NDArray[np.float64] = values / np.float64(full)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"{name} must be in 0..1; pass levels up to 255 as uint8")
    return shares


def _outline(mask: Mask) -> Mask:
    """Object pixels beside background. The image's border is no outline."""
    return mask & _dilate(~mask, 1)


def _dilate(mask: Mask, radius: float) -> Mask:
    """By a disc, taken row by row from its top and bottom to its middle, so that each row widens the last."""
    reach, height = int(radius), len(mask)
    wide, grown = np.pad(mask, ((reach, reach), (0, 0))), np.zeros_like(mask)
    half_width = 0
    for y in range(reach, -1, -1):
        while (half_width + 1) ** 2 + y**2 <= radius**2:
            wide[:, 1:] |= wide[:, :-1]
            wide[:, :-1] |= wide[:, 1:]
            half_width += 1
        grown |= wide[reach - y : reach - y + height] | wide[reach + y : reach + y + height]
    return grown
