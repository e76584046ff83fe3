"""What happens to a picture between the camera and us."""

from dataclasses import replace

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from .grounds import Random, colour
from .photos import Photo, resize

_LUMA = np.array([0.299, 0.587, 0.114])


def worn(scene: Photo, random: Random) -> Photo:
    if random.random() < 0.02 and scene.mask.any():  # a plain area in a frame is an object
        scene = _framed(scene, random)
    return replace(scene, pixels=spoiled(scene.pixels, random))


def spoiled(pixels: Array, random: Random) -> Array:
    """The wear that moves nothing."""
    pixels = recoloured(pixels, random)
    for change, share in ((softened, 0.11), (_noisy, 0.08), (_compressed, 0.08)):
        if random.random() < share:
            pixels = change(pixels, random)
    return pixels


def recoloured(pixels: Array, random: Random) -> Array:
    """Changes saturation (at times to grey), contrast, brightness and colour balance."""
    grey = random.random() < 0.07
    saturation = 0 if grey else random.uniform(0.5, 1.25)
    contrast = random.uniform(0.7, 1.2)
    balance = random.uniform(0.92, 1.08, (1 if grey else 3, 1))
    mix = contrast * balance * (saturation * np.eye(3) + (1 - saturation) * _LUMA)
    shift = (1 - contrast) * random.uniform(0, 200) + random.uniform(-12, 12)
    return cv2.transform(pixels, np.column_stack([mix, np.full(3, shift)]))


def softened(pixels: Array, random: Random) -> Array:
    """Out of focus, or an enlarged thumbnail."""
    side = len(pixels)
    if random.random() < 0.45:
        return cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.004, 0.016) * side)
    small = np.exp(random.uniform(np.log(30), np.log(90))) * random.uniform(0.8, 1.2, 2)
    return resize(resize(pixels, *map(round, small)), side, side)


def _noisy(pixels: Array, random: Random) -> Array:
    noise = random.standard_normal(pixels.shape, np.float32) * np.float32(random.uniform(1, 9))
    return cv2.add(pixels, noise, dtype=cv2.CV_8U)


def _compressed(pixels: Array, random: Random) -> Array:
    options = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))
    return cv2.imdecode(cv2.imencode(".jpg", pixels, options)[1], cv2.IMREAD_COLOR)


def _framed(scene: Photo, random: Random) -> Photo:
    """Between bars or in a frame. The core cuts clean ones off, but not those with a caption or grain."""
    side = len(scene.mask)
    bars = np.rint(random.uniform(0.02, 0.22, 2) * side * random.permutation([1, random.random() < 0.4]))
    y, x = bars.astype(int).tolist()
    grey = random.choice([0, 0, 255, 255, -1]) * np.ones(3)
    fill = tuple(grey if grey[0] >= 0 else colour(random))
    inner = scene.resized(side - 2 * y, side - 2 * x)
    return inner.moved(
        lambda plane: cv2.copyMakeBorder(
            plane, y, y, x, x, cv2.BORDER_CONSTANT, value=fill * (plane.ndim > 2) or 0
        )
    )
