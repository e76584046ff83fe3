"""Batches of tiles, as each of the two networks will see them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from ifisl_fast import _core
from ifisl_fast.export.ops import Array

from ..grounds import Random
from ..photos import resize
from .scenes import Example, developed, read_example

CELL_SIDE = 4  # of the sure colours, as in the core
MOST_ERROR = 40  # levels, in the mean; a wrong object is not for the edge network to mend


@dataclass(frozen=True)
class Tiles:
    clues: Tensor  # uint8 [N, H, W, clues]
    alpha: Tensor  # [N, H, W]
    weight: Tensor  # how far each pixel's alpha is trusted

    @classmethod
    def of(cls, tiles: Sequence[Sequence[Array]]) -> Tiles:
        clues, alpha, weight = (torch.from_numpy(np.stack(part)) for part in zip(*tiles, strict=True))
        return cls(clues, alpha / 255, weight / 255)


def _varied(example: Example, random: Random) -> Example:
    """Turned and recoloured, which leaves its coarse map a likely one."""
    flip, turned = random.choice([2, 1, 0, -1], p=[0.4, 0.4, 0.1, 0.1]), random.random() < 0.15

    def moved(plane: Array) -> Array:
        plane = cv2.flip(plane, flip) if flip < 2 else plane
        return cv2.transpose(plane) if turned else plane

    mix = np.eye(3)[random.permutation(3) if random.random() < 0.3 else [0, 1, 2]] * random.uniform(0.75, 1.1)
    mix += random.choice([0, random.uniform(-0.2, 0.6), 1], p=[0.6, 0.36, 0.04]) * (mix.mean() - mix)
    pixels = cv2.transform(moved(example.pixels), mix) if random.random() < 0.7 else moved(example.pixels)
    return Example(pixels, moved(example.alpha), moved(example.coarse), example.slack)


def _trust(alpha: Array, slack: int) -> Array:
    """A true alpha counts most where it is soft. A drawn outline says little about the pixels next to it."""
    trust = np.full_like(alpha, 90)
    if slack:
        square = np.ones((2 * slack + 1,) * 2, np.uint8)
        trust[cv2.morphologyEx(np.uint8(alpha > 127), cv2.MORPH_GRADIENT, square) > 0] = 8 if slack < 4 else 0
    else:
        trust[cv2.dilate(cv2.inRange(alpha, 8, 247), np.ones((3, 3), np.uint8)) > 0] = 255
    return trust


def _cut(
    planes: Sequence[Array], guess: Array, side: int, count: int, floor: float, random: Random
) -> list[list[Array]]:
    """Tiles of the clues, the alpha and the trust, most of them where `guess` is wrong."""
    size = len(guess)
    error = resize(
        cv2.multiply(cv2.absdiff(planes[1], guess), planes[2], scale=1 / 255), size // 16, size // 16
    )
    chances = np.sqrt((error.ravel() - 6.0).clip(0, 30)) + floor
    cells = random.choice(len(chances), count, p=chances / chances.sum())
    corners = np.column_stack(np.divmod(cells, size // 16)) * 16 - random.integers(
        side // 6, side * 5 // 6, (count, 2)
    )
    return [
        [plane[y : y + side, x : x + side] for plane in planes] for y, x in (corners + 8).clip(0, size - side)
    ]


def _clues(pixels: Array, alpha: Array, cell_side: int, count: int) -> Array:
    return _core.internals.clues(pixels, alpha, cell_side, count)


def mask_tiles(files: Sequence[Path], clues: int, random: Random) -> Tiles:
    """Most are small, for the edges' sake; some are large enough to show a whole hole."""
    side, each = (128, 3) if random.random() < 0.7 else (224, 1)
    tiles = []
    for index in random.integers(len(files), size=6):
        example = _varied(read_example(files[index]), random)
        planes = (
            _clues(example.pixels, example.coarse, CELL_SIDE, clues),
            example.alpha,
            _trust(example.alpha, example.slack),
        )
        tiles += _cut(planes, example.coarse, side, each, 0.2, random)
    return Tiles.of(tiles)


def _blurred_truth(alpha: Array, step: float, random: Random) -> Array:
    """What a coarser level might have made of it: thin parts fade, and the outline is a little off."""
    side = round(len(alpha) / step)
    small = cv2.GaussianBlur(resize(alpha, side, side), (0, 0), random.uniform(0.2, 1.2))
    wrong = (
        cv2.resize(random.normal(0, random.uniform(0, 0.6), (side // 8, side // 8)), (side, side))
        * small
        * (255.0 - small)
        / 255
    )
    return np.uint8(((small + wrong - 128) * random.uniform(1, 1.6) + 128).clip(0, 255))


def edge_tiles(
    files: Sequence[Path], shape: Sequence[int], redraw: Callable[[Array], Array], random: Random
) -> Tiles:
    """One above the other, as the core lays them. `redraw` is the trained mask network."""
    side, clues, size, tiles = shape[1], shape[2], 256, []
    while len(tiles) < 24:
        example = _varied(read_example(files[random.integers(len(files))]), random)
        if example.slack:
            continue
        planes = [example.pixels, example.alpha, _trust(example.alpha, example.slack), example.coarse]
        step = 1 if random.random() < 0.2 else random.uniform(1, 3)
        # A large photo is soft at its own size, and has its own noise.
        zoom = random.uniform(1, 3.5) if random.random() < 0.4 else 1
        window = _cut(planes, example.coarse, round(size / zoom), 1, 0.01, random)[0]
        pixels, alpha, trust, coarse = (resize(plane, size, size) for plane in window)
        if zoom > 1:
            pixels = developed(
                np.float32(cv2.resize(window[0], (size, size), interpolation=cv2.INTER_CUBIC)), random
            )
        if zoom == 1 and random.random() < 0.8:
            small = round(size / step / 32) * 32
            coarse = resize(coarse, small, small)
            coarser = redraw(_clues(resize(pixels, small, small), coarse, CELL_SIDE, 2 * clues))
        else:
            coarser = _blurred_truth(alpha, step, random)
        guess = resize(coarser, size, size)
        if cv2.absdiff(guess, alpha).mean() < MOST_ERROR:
            cell_side = round(CELL_SIDE * step * random.uniform(1, zoom))
            tiles += _cut(
                [_clues(pixels, guess, cell_side, clues), alpha, trust], guess, side, 4, 0.05, random
            )
    batch = Tiles.of(tiles)
    return Tiles(*(x.reshape(-1, shape[0], *x.shape[2:]) for x in (batch.clues, batch.alpha, batch.weight)))
