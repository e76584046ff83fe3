"""Plain pictures whose masks are known."""

import numpy as np


def disc(row, column, radius):
    y, x = np.mgrid[:240, :320]
    return np.hypot(y - row, x - column) < radius


def painted(mask, colour=(220, 40, 30), ground=(90, 140, 90)):
    return np.where(mask[..., None], colour, ground).astype(np.uint8)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()
