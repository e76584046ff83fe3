"""Made-up pictures whose right answer is known."""

import numpy as np
from scipy import ndimage

RED, YELLOW = (215, 40, 35), (240, 210, 40)


def meadow(width=400, height=300, seed=0):
    texture = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(height, width)), 1.5)
    return np.clip((70, 110, 60) + 40 * texture[..., None], 0, 255).astype(np.uint8)


def with_balls(*balls, width=400, height=300):
    """Each ball is (x, y, radius, colour). Gives the picture and a mask for each ball."""
    image, masks = meadow(width, height), []
    rows, columns = np.indices((height, width))
    for x, y, radius, colour in balls:
        distance = np.hypot(columns - x, rows - y) / radius
        masks.append(distance < 1)
        image[masks[-1]] = np.multiply.outer(1 - 0.3 * distance[masks[-1]] ** 2, colour)
    return image, masks


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def disc(row, column, radius):
    y, x = np.mgrid[:240, :320]
    return np.hypot(y - row, x - column) < radius


def painted(mask, colour=(220, 40, 30), ground=(90, 140, 90)):
    return np.where(mask[..., None], colour, ground).astype(np.uint8)
