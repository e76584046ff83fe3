"""Drawn things that are mostly holes and thin parts. Each is drawn twice as large, and shrunk."""

import string
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ifisl_fast.export.ops import Array

from ..grounds import Random, colour
from ..photos import resize
from .layers import layer_of

SIDE = 1024
_MIDDLE = SIDE / 2 * (1 + 1j)


class _Pen:
    """Points are complex. Each stroke has a shade, from 1 to 255, that tells it from those behind it."""

    def __init__(self, random: Random) -> None:
        self.random, self.shades = random, np.zeros((SIDE, SIDE), np.uint8)

    def width(self, least: float, most: float) -> int:
        return round(np.exp(self.random.uniform(np.log(least), np.log(most))))

    def line(self, points: Array | list[complex], width: int) -> None:
        cv2.polylines(self.shades, [_whole(points)], False, int(self.random.integers(1, 256)), max(width, 1))

    def fill(self, points: Array | list[complex], *, erase: bool = False) -> None:
        cv2.fillPoly(self.shades, [_whole(points)], 0 if erase else int(self.random.integers(1, 256)))


def _whole(points: Array | list[complex]) -> Array:
    return np.int32(np.rint(np.array(points, complex).view(float).reshape(-1, 2)))


def _circle(count: int = 120) -> Array:
    return np.exp(2j * np.pi * (np.arange(count + 1) + 0.5) / count)


def _wheel(pen: _Pen) -> None:
    width, twist = pen.width(1.5, 14), np.exp(1j * pen.random.choice([0, 1.2]))
    for index, spoke in enumerate(_circle(pen.width(5, 40))):
        pen.line([_MIDDLE + 45 * spoke * twist ** (-1) ** index, _MIDDLE + 450 * spoke], width)
    pen.line(_MIDDLE + 450 * _circle(), pen.width(15, 90))
    pen.fill(_MIDDLE + pen.width(30, 110) * _circle())


def _ring(pen: _Pen) -> None:
    """Or a picture frame, a padlock or a mug: a band, at times on a body."""
    outline, inner = _circle(int(pen.random.choice([4, 4, 120, 120, 120]))), 470 - pen.width(15, 200)
    for radius in np.linspace(470, inner, pen.random.integers(1, 5), endpoint=False):
        pen.fill(_MIDDLE + radius * outline)
    pen.fill(_MIDDLE + pen.random.normal(0, 0.2) * (470 - inner) * 1j + inner * outline, erase=True)
    if pen.random.random() < 0.4:
        size = pen.width(70, 480)
        pen.fill(_MIDDLE + (480 - 0.7 * size) * 1j ** pen.random.integers(4) + size * _circle(4))


def _lattice(pen: _Pen) -> None:
    """Furniture, a cage or a net."""
    random = pen.random
    left, right, top, bottom = 512 - pen.width(180, 460), 512 + pen.width(180, 460), pen.width(40, 300), 980
    splay, bars = random.uniform(0, 110), pen.width(2, 36)
    width = pen.width(max(2, 40 / bars), min(70, 0.45 * (right - left) / bars + 2))
    for share in np.linspace(0, 1, bars):
        x = left + share * (right - left)
        pen.line([x + splay * (1 - 2 * share) + 1j * top, x + 1j * (bottom - random.uniform(0, 60))], width)
    for y in np.linspace(top, bottom - 120, bars if random.random() < 0.5 else random.integers(1, 4)):
        inset = splay * (bottom - y) / (bottom - top)
        pen.line([left + inset + 1j * y, right - inset + 1j * y], width)
    for y in random.uniform(top, 600, random.integers(1, 3)):
        pen.line([left + 40 + 1j * y, right - 40 + 1j * y], pen.width(30, 200))


def _plant(pen: _Pen) -> None:
    random, blade = pen.random, np.linspace(0, 1, 12)
    length, width = pen.width(35, 260), pen.width(2, 10)
    edge = np.sin(np.pi * blade**0.8) * random.uniform(0.04, 0.35)
    for _ in range(pen.width(5, 30)):
        angles = -np.pi / 2 + random.normal(0, 0.4) + random.normal(0, 0.13, 12).cumsum()
        stem = 512 + 780j + (random.uniform(25, 55) * np.exp(1j * angles)).cumsum()
        pen.line([512 + 800j, *stem], width)
        for place in random.integers(2, 12, pen.width(300 / length + 1, 900 / length + 1)):
            spine = blade + 1j * random.normal(0, 0.2) * blade**2
            leaf = np.concatenate([spine + 1j * edge, (spine - 1j * edge)[::-1]])
            pen.fill(
                stem[place]
                + leaf * length * np.exp(random.normal(-0.2, 0.2) + 1j * random.normal(angles[place], 0.8))
            )
    pen.fill([380 + 770j, 644 + 770j, 610 + 1000j, 414 + 1000j])


def _chain(pen: _Pen) -> None:
    size, linked = pen.width(8, 45), pen.random.random() < 0.5
    path = _circle(round(2400 / size / 1.6))
    path = _MIDDLE + 380 * path + pen.random.normal(0, 35, 2).view(complex) * path**2
    pen.line(path, 3)
    for place in path:
        if linked:
            pen.line(place + size * _circle(16), size // 3)
        else:
            pen.fill(place + 0.85 * size * _circle(24))
    pen.fill(path[len(path) // 4] + pen.width(30, 120) * _circle(pen.width(3, 30)))


def _letters(pen: _Pen) -> None:
    random, page = pen.random, Image.new("L", (SIDE, SIDE))
    count, alphabet = random.integers(2, 9), list(string.ascii_letters + string.digits)
    text = "\n".join("".join(random.choice(alphabet, count)) for _ in range(random.integers(1, 4)))
    size = min(330, 1250 / count)
    ImageDraw.Draw(page).text(
        (512, 512),
        text,
        255,
        ImageFont.load_default(size),
        "mm",
        stroke_width=int(random.uniform(0, 0.06) * size),
    )
    pen.shades = np.uint8(np.asarray(page) > 127) * 128


_KINDS: list[Callable[[_Pen], None]] = [
    _wheel,
    _ring,
    _ring,
    _lattice,
    _lattice,
    _plant,
    _plant,
    _chain,
    _letters,
]


def structure(texture: Array, random: Random) -> Array:
    """A layer of the size of `texture`, a photo that lends the material its grain."""
    pen, side = _Pen(random), len(texture)
    kind = _KINDS[random.integers(len(_KINDS))]
    kind(pen)
    alpha = resize(np.uint8(pen.shades > 0) * 255, side, side) / np.float32(255)
    shades = resize(pen.shades, side, side) / (255 * alpha + np.float32(1e-3))
    base = random.uniform([20, 60, 10], [130, 170, 90]) if kind is _plant else colour(random)
    grain = random.choice([0, 0.15, 0.4, 0.9])
    light = 1 + random.uniform(0, 1) * (shades - 0.5)
    if kind is not _letters:  # rounded, and lit from one side
        bevel = cv2.blur(alpha, (pen.width(3, 15),) * 2)
        light += random.normal(0, 0.3) * cv2.Sobel(bevel, -1, 1, 0) + random.normal(0, 0.3) * cv2.Sobel(
            bevel, -1, 0, 1
        )
    material = cv2.add(texture * np.float32(grain), (*((1 - grain) * base), 0))
    return layer_of((material * light[..., None]).clip(0, 255), alpha)
