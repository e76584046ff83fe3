"""What a real floor or wall adds to a scene, and a cut-out must leave behind. Pictures are float32."""

import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ifisl_fast.export.ops import Array

from ..grounds import Random
from .layers import over, times


def lettering(side: int, random: Random) -> Array:
    """The coverage, 0..1, of lines of text that fill a square."""
    page, size = Image.new("L", (side, side)), round(np.exp(random.uniform(np.log(9), np.log(90))))
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(size)
    letters, bold = list(string.ascii_letters + string.digits + " " * 12), random.integers(1 + size // 20)
    for y in range(0, side, round(size * random.uniform(1.1, 2.5))):
        line = "".join(random.choice(letters, 2 * side // size + 1))
        draw.text((0, y), line, 255, font, stroke_width=int(bold))
    return np.asarray(page) / np.float32(255)


def painted(picture: Array, coverage: Array, colour: Array) -> Array:
    return times(picture, 1 - coverage) + coverage[..., None] * np.float32(colour)


def _underside(alpha: Array) -> Array:
    """Each column's lowest row of the object, or -1."""
    solid = alpha > 0.5
    return np.where(solid.any(0), len(alpha) - 1 - solid[::-1].argmax(0), -1)


def with_contact_shadow(background: Array, alpha: Array, random: Random) -> Array:
    """Next to no light reaches the floor under a thing: between a car's wheels, or around a sole."""
    side, (y, x) = len(alpha), np.nonzero(alpha[::2, ::2] > 0.5)
    if len(y) < 10:
        return background
    height = 2 * np.ptp(y)
    low = y >= y.max() - random.uniform(0.08, 0.4) * height / 2
    footprint = np.zeros((side, side), np.float32)
    shift = random.normal([0, 0.015], [0.025, 0.02]) * height
    cv2.fillConvexPoly(footprint, cv2.convexHull(np.int32(2 * np.column_stack([x, y])[low] + shift)), 1)
    for most, darkest in ((0.05, 0.97), (0.25, 0.6)):
        spread = (2 * round(random.uniform(0.1, 1) * most * height / 2) + 1,) * 2
        shade = (random.uniform(1, 2) * cv2.blur(cv2.blur(footprint, spread), spread)).clip(0, 1)
        background = times(background, 1 - darkest * random.random() ** 0.4 * shade)
    return background


def with_reflection(background: Array, layer: Array, random: Random) -> Array:
    """A glossy floor mirrors the object below where it stands, and fades it with the distance."""
    side, foot = len(layer), _underside(layer[..., 3]).max()
    mirror = np.array([[1.0, 0, 0], [0, -1, 2 * foot - random.uniform(0, 12)]])
    mirrored = cv2.blur(cv2.warpAffine(layer, mirror, (side, side)), (int(random.integers(1, 9)),) * 2)
    depth = (np.arange(side, dtype=np.float32) - foot).clip(0)
    fading = random.uniform(0.15, 0.65) * np.exp(-depth / random.uniform(30, 300))
    return over(mirrored * fading[:, None, None], background)
