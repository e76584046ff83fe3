"""Batches of tiles, as the edge network will see them."""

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
from ..wear import recoloured
from .damage import smooth_noise
from .examples import Example, outline_band, softness_of_matte
from .scenes import developed

CELL_SIDE = 4  # of the sure colours, as in the core
MOST_ERROR = 30  # levels, in the mean; a wrong object is not for the edge network to mend
WINDOW, TILES_OF_A_WINDOW = 256, 8

type Redraw = Callable[[Array, Array], tuple[Array, Array]]
"""The mask network: from pixels and a map's logits to the alpha and the softness, in levels."""


@dataclass(frozen=True)
class Tiles:
    clues: Tensor  # uint8 [N, H, W, clues]
    alpha: Tensor  # [N, H, W]
    weight: Tensor


def _places(chances: Array, side: int, count: int, random: Random) -> list[tuple[slice, slice]]:
    """Squares around cells of 16 pixels, which are drawn by their mean of `chances`."""
    size = len(chances)
    cells = np.sqrt(resize(np.float32(chances), size // 16, size // 16).ravel()) + 0.01
    chosen = np.column_stack(np.divmod(random.choice(len(cells), count, p=cells / cells.sum()), size // 16))
    corners = (16 * chosen + 8 - random.integers(side // 6, side * 5 // 6, (count, 2))).clip(0, size - side)
    return [(slice(y, y + side), slice(x, x + side)) for y, x in corners]


def _shaken(plane: Array, reach: float, random: Random) -> Array:
    side = len(plane)
    rows, columns = np.indices((side, side), np.float32)
    across, down = (reach * smooth_noise(side, int(random.integers(3, side // 6)), random) for _ in range(2))
    return cv2.remap(plane, columns + across, rows + down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _coarser_truth(alpha: Array, softness: Array, step: float, random: Random) -> tuple[Array, Array]:
    """What a coarser level might have made of them: strands fade, and the outline is a little off."""
    side = round(WINDOW / step)
    small = np.float32(resize(alpha, side, side))
    softness = np.maximum(resize(softness, side, side), softness_of_matte(np.uint8(small)))
    if random.random() < 0.12:  # a hard edge that was taken for a soft one
        softness = np.maximum(softness, np.uint8(outline_band(small, 4) * random.uniform(40, 200)))
    softness = cv2.blur(softness * np.float32(random.uniform(0.25, 1) / 255), (7, 7))
    hard = (cv2.GaussianBlur(small, (0, 0), 0.8) - 128 - random.normal(0, 12)) * random.uniform(1.2, 3) + 128
    soft = (cv2.GaussianBlur(small, (0, 0), random.uniform(0.3, 1.6)) - 128) * random.uniform(1, 1.3) + 128
    if random.random() < 0.5:  # as people draw fur: one line, and most often around its tips
        smooth, level = cv2.GaussianBlur(small, (0, 0), random.uniform(0.8, 4)), random.uniform(35, 150)
        soft = ((smooth - level) * random.uniform(2, 6) + 128).clip(0, 255)
    mixed = (hard.clip(0, 255) + (4 * softness).clip(0, 1) * (soft - hard.clip(0, 255))).clip(0, 255)
    return np.uint8(_shaken(mixed, random.uniform(0, 0.7), random)), np.uint8(255 * softness)


def _window_tiles(example: Example, side: int, redraw: Redraw, random: Random) -> list[list[Array]]:
    step = 1 if random.random() < 0.35 else random.uniform(1, 3)
    # A large photo is soft at its own size, and has its own noise.
    zoom = random.uniform(1, 3.5) if random.random() < 0.4 else 1
    where = _places(outline_band(example.alpha, 1) + example.softness / 255, round(WINDOW / zoom), 1, random)[
        0
    ]
    planes = example.pixels, example.alpha, example.softness, resize(example.logits, *example.alpha.shape)
    flip = random.choice([-1, 1])
    pixels, alpha, hair, logits = (
        resize(np.ascontiguousarray(x[where][:, ::flip]), WINDOW, WINDOW) for x in planes
    )
    if zoom > 1:
        pixels = developed(np.float32(pixels), random)
    if random.random() < 0.6:
        pixels = recoloured(pixels[..., random.permutation(3)].copy(), random)
    if zoom == 1 and random.random() < 0.45:
        small = round(WINDOW / step / 32) * 32
        coarser = redraw(resize(pixels, small, small), logits)
    else:
        coarser = _coarser_truth(alpha, hair, step, random)
    guess, softness = (resize(plane, WINDOW, WINDOW) for plane in coarser)
    if cv2.absdiff(guess, alpha).mean() > MOST_ERROR:
        return []
    # Away from the outline and from what is soft, the mask network's word stands.
    free = (softness > 12) | outline_band(guess, round(1 + 2.5 * step)) | (cv2.inRange(guess, 8, 247) > 0)
    alpha = np.where(free, alpha, np.uint8(guess > 127) * np.uint8(255))
    weight = np.where(cv2.dilate(cv2.inRange(alpha, 8, 247), np.ones((3, 3), np.uint8)) > 0, 255, 90).astype(
        np.uint8
    )
    clues = _core.internals.edge_clues(  # type: ignore[attr-defined]
        pixels, guess, softness, round(CELL_SIDE * step * random.uniform(1, zoom))
    )
    places = _places(cv2.absdiff(guess, alpha), side, TILES_OF_A_WINDOW, random)
    return [[plane[place] for plane in (clues, alpha, weight)] for place in places]


def edge_tiles(
    files: Sequence[Path], shape: Sequence[int], count: int, redraw: Redraw, random: Random
) -> Tiles:
    """One above the other, as the core lays them. `files` are examples with an exact alpha."""
    tiles: list[list[Array]] = []
    while len(tiles) < count:
        tiles += _window_tiles(
            Example.read(files[int(random.integers(len(files)))]), shape[1], redraw, random
        )
    clues, alpha, weight = (torch.from_numpy(np.stack(part)) for part in zip(*tiles[:count], strict=True))
    return Tiles(*(x.reshape(-1, shape[0], *x.shape[2:]) for x in (clues, alpha / 255, weight / 255)))
