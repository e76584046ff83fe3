"""Line drawings of made-up figures, whose white parts only their lines tell from the paper."""

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from ..grounds import Random, colour


def _part(random: Random) -> Array:
    """The corners of an ellipse or a polygon, about a unit wide."""
    corners = random.choice([3, 4, 4, 4, 5, 6, 40, 40, 40])
    angles = (
        (np.arange(corners) + 0.5 + (corners < 40) * random.uniform(-0.2, 0.2, corners)) * 2 * np.pi / corners
    )
    turn = np.exp(1j * random.normal(0, random.choice([0.02, 0.8])))
    points = (
        np.cos(angles) * random.uniform(0.5, 1.3) + 1j * np.sin(angles) * random.uniform(0.5, 1.3)
    ) * turn
    return np.column_stack([points.real, points.imag])


def figure(side: int, random: Random) -> Array:
    """A layer. Each part overlaps an earlier one."""
    canvas, pen = np.zeros((side, side, 4), np.uint8), int(random.integers(1, 6))
    ink, outlines = (*[random.uniform(0, 50)] * 3, 255), [np.full((1, 2), side / 2)]
    for index in range(random.integers(3, 10)):
        parent, size = outlines[random.integers(len(outlines))], side * random.uniform(0.04, 0.24)
        joint = parent[random.integers(len(parent))]
        away = joint - parent.mean(0)
        outline = joint + size * (0.5 * away / (np.hypot(*away) + 1e-9) + _part(random))
        outlines.append(outline := outline.clip(4, side - 5))
        fill = (255,) * 3 if index and random.random() < 0.5 else colour(random).tolist()
        corners = [np.int32(16 * outline)]
        cv2.fillPoly(canvas, corners, (*fill, 255), cv2.LINE_AA, 4)
        cv2.polylines(canvas, corners, True, ink, pen, cv2.LINE_AA, 4)
    return canvas * np.array([1, 1, 1, 1 / 255], np.float32)
