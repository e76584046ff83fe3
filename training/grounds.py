"""Made-up backgrounds, and the shadows that objects cast on them."""

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from .photos import extent, resize

Random = np.random.Generator


def colour(random: Random) -> Array:
    return random.uniform(-50, 305, 1 if random.random() < 0.3 else 3).clip(0, 255) * np.ones(3)


def blank(side: int, random: Random) -> Array:
    """A flat colour or a gradient, with or without noise."""
    ramp = np.tensordot(random.normal(size=2), np.indices((16, 16)), 1)[..., None] * (random.random() < 0.5)
    ramp = (ramp - ramp.min()) / (np.ptp(ramp) + 1e-9)
    pixels = resize(np.uint8(colour(random) * ramp + colour(random) * (1 - ramp)), side, side)
    if random.random() < 0.5:
        cells, amount = side // random.choice([1, 1, 2, 4]), min(1, random.uniform(0, 1.3) ** 2)
        noise = random.integers(256, size=(cells, cells, 3), dtype=np.uint8)
        noise = resize(noise if random.random() < 0.5 else noise[..., [0, 0, 0]], side, side)
        pixels = cv2.addWeighted(pixels, 1 - amount, noise, amount, 0)
    return pixels


def backdrop(side: int, random: Random) -> Array:
    """A studio's paper: most often white or pale, unevenly lit, at times with a horizon."""
    pale = random.uniform(190, 275) + random.normal(0, 5, 3)
    paper = pale if random.random() < 0.55 else colour(random)
    cells = random.integers(2, 5)
    light = 1 + random.normal(0, random.choice([0, 0.03, 0.08, 0.15]), (cells, cells)).astype(np.float32)
    light = cv2.resize(light, (side, side), interpolation=cv2.INTER_CUBIC)
    if random.random() < 0.15:
        light[random.integers(side // 3, side) :] *= random.uniform(0.7, 1.15)
        light = cv2.blur(light, (1, int(random.integers(1, 25))))
    return cv2.convertScaleAbs(cv2.merge([light * float(level) for level in paper]))


def shadowed(ground: Array, alpha: Array, random: Random) -> Array:
    """`ground` under the shadow of `alpha`: dropped behind the object, or cast on the floor."""
    side = len(alpha)
    if random.random() < 0.6:
        motion = np.column_stack([np.eye(2), random.normal([0, 0.02], 0.025) * side])
    else:
        (top, _), (height, _) = extent(alpha)
        foot, lean, squash = top + height, random.normal(0, 0.3), random.uniform(0.08, 0.4)
        motion = np.array([[1, lean, -lean * foot], [0, squash, (1 - squash) * foot + 0.02 * side]])
    spread = 2 * round(random.uniform(0.005, 0.05) * side) + 1
    shadow = cv2.blur(cv2.blur(cv2.warpAffine(alpha, motion, (side, side)), (spread,) * 2), (spread,) * 2)
    light = cv2.convertScaleAbs(shadow, alpha=-random.uniform(0.15, 0.65), beta=255)
    return cv2.multiply(ground, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def shape(random: Random) -> Array:
    """The alpha of a disc, a box or a diamond; at times only its rim, as of a ring or a picture frame."""
    distance = np.linalg.norm(np.indices((128, 128)) - 63.5, random.choice([1, 2, 2, np.inf, np.inf]), axis=0)
    hole = random.uniform(30, 56) if random.random() < 0.4 else -1
    return np.uint8(255 * np.minimum(63.5 - distance, distance - hole).clip(0, 1))
