"""How well two outlines agree, with a few pixels of slack."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

_SLACK = 3


def boundary_precision_recall(found: Mask, truth: Mask) -> tuple[float, float]:
    """The share of each outline that lies within 3 pixels of the other. Two absent outlines agree."""
    ours, theirs = _outline(found), _outline(truth)
    if not (ours.any() and theirs.any()):
        agree = float(np.array_equal(found, truth))
        return agree, agree
    return float(_dilate(theirs, _SLACK)[ours].mean()), float(_dilate(ours, _SLACK)[theirs].mean())


def _outline(mask: Mask) -> Mask:
    """Object pixels beside background. The image's border is no outline."""
    return mask & _dilate(~mask, 1)


def _dilate(mask: Mask, radius: int) -> Mask:
    height, width = mask.shape
    padded, grown = np.pad(mask, radius), np.zeros_like(mask)
    for y, x in np.ndindex(2 * radius + 1, 2 * radius + 1):
        if (y - radius) ** 2 + (x - radius) ** 2 <= radius**2:
            grown |= padded[y : y + height, x : x + width]
    return grown
