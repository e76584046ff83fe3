"""Wrong maps made from a true alpha, so that the mask network does not depend on one backbone's mistakes."""

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from ..grounds import Random
from .examples import disc


def smooth_noise(side: int, cells: int, random: Random) -> Array:
    noise = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)


def signed_depth(inside: Array) -> Array:
    """Each cell's distance from the outline; negative outside."""
    inside = np.uint8(inside)
    depths = [cv2.distanceTransform(side, cv2.DIST_L2, 3).clip(0, 99) for side in (inside, 1 - inside)]
    return depths[0] - depths[1] + 0.5 - inside


def _patch(pixels: Array, inside: Array, most: float, random: Random) -> Array:
    """A patch on one side of the outline, such as a label or a shadow. It mostly follows the colours."""
    side, depth = len(inside), signed_depth(inside)
    where = np.argwhere(np.abs(depth) < (4 if random.random() < 0.7 else 100))
    y, x = where[random.integers(len(where))] if len(where) else (0, 0)
    rows, columns = np.ogrid[:side, :side]
    stretch, radius = (
        np.exp(random.normal(0, 0.5)),
        side * np.exp(random.uniform(np.log(most / 8), np.log(most))),
    )
    cost = np.hypot((rows - y) * stretch, (columns - x) / stretch) / radius + 0.2 * smooth_noise(
        side, 6, random
    )
    colours = np.float32(pixels)
    cost += np.linalg.norm(colours - colours[y, x], axis=2) * random.exponential(0.01)
    parts = cv2.connectedComponents(np.uint8((cost < 1) & (inside == inside[y, x])))[1]
    return (parts == parts[y, x]) & (parts > 0)


def blurred_map(pixels: Array, alpha: Array, random: Random) -> Array:
    """Logits like a backbone's: the outline wanders, thin parts and gaps are lost, patches are in doubt."""
    side, inside = len(alpha), np.uint8(alpha > 127)
    for operation in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE):
        if random.random() < 0.4:
            inside = cv2.morphologyEx(inside, operation, disc(int(random.choice([1, 1, 2]))))
    depth = signed_depth(inside) + random.uniform(0, 0.9) * smooth_noise(
        side, int(random.integers(4, 14)), random
    )
    logits = (depth * random.uniform(1.2, 4)).clip(*random.uniform(4.5, 9, 2) * [-1, 1])
    for _ in range(random.choice([0, 1, 1, 2, 3])):
        patch = _patch(pixels, inside, 0.25, random)
        logits[patch] = -np.sign(logits[patch]) * random.uniform(-1.5, 2.5)
    return cv2.GaussianBlur(np.float32(logits), (0, 0), random.uniform(0.5, 1.2))


def mistaken_map(pixels: Array, alpha: Array, random: Random) -> Array:
    """Logits like the mask network's own, and sure of a mistake that only a click can mend."""
    logits = np.float32((alpha - 127.5) / 127.5 * random.uniform(5, 8))
    for _ in range(random.choice([1, 1, 2])):
        patch = _patch(pixels, alpha > 127, 0.9, random)
        logits[patch] = -np.sign(logits[patch]) * random.uniform(1.5, 8)
    return cv2.GaussianBlur(logits, (0, 0), 0.5)
