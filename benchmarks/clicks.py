"""A simulated person, who clicks in the middle of a mask's largest error or draws a box around the truth."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from ifisl_fast import Box, Result
from reference.resampling import Array

Clicks = list[tuple[int, int]]
Mend = Callable[[Clicks, Clicks], Array]  # from all the points to keep and to remove, to a mask


def iou(mask: Array, truth: Array) -> float:
    return np.count_nonzero(mask & truth) / max(1, np.count_nonzero(mask | truth))


def box_around(truth: Array, slack: float = 0) -> Box:
    """`slack` is a share of each side, added at both of its ends."""
    x, y, width, height = cv2.boundingRect(truth.astype(np.uint8))
    across, down = round(slack * width), round(slack * height)
    return Box(x - across, y - down, width + 2 * across, height + 2 * down)


def next_click(mask: Array, truth: Array) -> tuple[int, int]:
    """The wrong pixel that is farthest from any right one, and from the other kind of error."""
    errors = (np.pad(error, 1).view(np.uint8) for error in (truth & ~mask, mask & ~truth))
    depths = sum(cv2.distanceTransform(error, cv2.DIST_L2, 5) for error in errors)[1:-1, 1:-1]
    y, x = np.unravel_index(depths.argmax(), depths.shape)
    return int(x), int(y)


def session(mask: Array, truth: Array, mend: Mend) -> Iterator[float]:
    """The IoU at the start, and after each click, without end."""
    keep: Clicks = []
    remove: Clicks = []
    while True:
        yield iou(mask, truth)
        if (mask != truth).any():
            x, y = next_click(mask, truth)
            (keep if truth[y, x] else remove).append((x, y))
            mask = mend(keep, remove)


def refining(result: Result, truth: Array) -> Iterator[float]:
    return session(result.mask(), truth, lambda keep, remove: result.refine(keep=keep, remove=remove).mask())


def grabcut(image: Array, truth: Array) -> Iterator[float]:
    """OpenCV's. It needs a start, so it is given the true box for free. A click marks a small disc."""
    x, y, width, height = box_around(truth)
    labels = np.full(truth.shape, cv2.GC_BGD, np.uint8)
    labels[y : y + height, x : x + width] = cv2.GC_PR_FGD
    if labels.all():  # it needs some background too
        labels[[0, -1]] = cv2.GC_PR_BGD
    models = np.zeros((1, 65)), np.zeros((1, 65))

    def cut(iterations: int, mode: int) -> Array:
        cv2.setRNGSeed(0)
        cv2.grabCut(image, labels, None, *models, iterations, mode)
        return (labels == cv2.GC_FGD) | (labels == cv2.GC_PR_FGD)

    def mend(keep: Clicks, remove: Clicks) -> Array:
        for radius in (5, 0):  # a disc must not cover another click
            for points, label in ((keep, cv2.GC_FGD), (remove, cv2.GC_BGD)):
                for point in points:
                    cv2.circle(labels, point, radius, label, cv2.FILLED)
        return cut(1, cv2.GC_EVAL)

    return session(cut(3, cv2.GC_INIT_WITH_MASK), truth, mend)
