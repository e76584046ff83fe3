"""Batches of crops from close-ups, as the mask network will see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from ifisl_fast import _core
from ifisl_fast.export.mask_network import CLUE_STRIDE
from ifisl_fast.export.ops import Array

from ..grounds import Random
from ..photos import extent, resize
from ..wear import recoloured
from .damage import blurred_map, mistaken_map, signed_depth, smooth_noise
from .examples import FAVOURED, UNKNOWN, Example, outline_band, softness_of_matte
from .scenes import developed

SIDE = 224
CELLS = SIDE // CLUE_STRIDE
MOST_CLICKS = 4

type Sets = Mapping[str, Sequence[Path]]
type Click = tuple[int, int, bool]  # x and y in cells, and whether it is to keep


@dataclass(frozen=True)
class Crop:
    pixels: Array
    alpha: Array
    exact: bool
    softness: Array  # this and the rest are in cells
    logits: Array  # the map so far
    clicks: tuple[Click, ...] = ()
    box: tuple[int, int, int, int] | None = None  # x, y, width and height

    @property
    def inside(self) -> Array:
        return resize(self.alpha, CELLS, CELLS) > 127


def draw_example(sets: Sets, random: Random) -> Example:
    """A small set is drawn more often than its size would give it, since it adds another kind of photo."""
    shares = np.array([len(files) ** 0.65 * (1 + name.endswith(FAVOURED)) for name, files in sets.items()])
    files = list(sets.values())[random.choice(len(sets), p=shares / shares.sum())]
    return Example.read(files[int(random.integers(len(files)))])


def _window(example: Example, wrong: Array, random: Random) -> Array:
    """The motion from the example to a crop of its close-up, which lies where there is most to learn."""
    shape = np.array(example.alpha.shape)
    size = np.minimum(1.25 * extent(example.alpha)[1] + 8, shape)
    scale = np.exp(random.uniform(np.log(230), np.log(520)) + random.normal(0, 0.08, 2)) / size
    scale = np.maximum(scale * min(1, 2 / np.sqrt(scale.prod())), SIDE / shape)
    chances = wrong.ravel() + 1e-6
    cell = np.divmod(random.choice(len(chances), p=chances / chances.sum()), wrong.shape[1])
    reach = SIDE / 2 / scale
    centre = (np.add(cell, 0.5) / wrong.shape * shape + random.uniform(-0.7, 0.7, 2) * reach).clip(
        reach, shape - reach
    )
    angle = random.normal(0, 0.15) * (random.random() < 0.25)
    linear = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * scale[::-1]
    linear[0] *= random.choice([-1, 1])
    return np.column_stack([linear, SIDE / 2 - linear @ centre[::-1]])


def _moved(plane: Array, motion: Array, shape: Sequence[int], side: int) -> Array:
    """`plane` covers a picture of `shape`, and the result its crop. `motion` maps pixels' corners."""
    motion = motion * (side / SIDE)
    linear = motion[:, :2] * [shape[1] / plane.shape[1], shape[0] / plane.shape[0]]
    between_centres = np.column_stack([linear, motion[:, 2] + linear.sum(1) / 2 - 0.5])
    return cv2.warpAffine(plane, between_centres, (side, side), borderMode=cv2.BORDER_REFLECT)


def draw_crop(sets: Sets, random: Random, *, clicked: bool) -> Crop:
    example = draw_example(sets, random)
    truth, mapped = resize(example.alpha, *example.logits.shape), example.logits > 0
    mistakes = mapped != (truth > 127)
    agreement = 1 - mistakes.sum() / max(1, int((mapped | mistakes).sum()))
    usable = agreement < 0.9 if clicked else agreement > (0.35 if example.exact else 0.7)
    real = usable and random.random() < (0.8 if clicked else 0.88)
    motion = _window(example, outline_band(truth, 1) + 3.0 * real * mistakes, random)
    pixels, alpha = (_moved(x, motion, example.alpha.shape, SIDE) for x in (example.pixels, example.alpha))
    softness, logits = (
        _moved(x, motion, example.alpha.shape, CELLS) for x in (example.softness, example.logits)
    )
    if example.exact:  # at this size, a thin part may be too fine for the mask
        softness = np.maximum(softness, resize(softness_of_matte(alpha), CELLS, CELLS))
    if real:
        logits = logits * random.uniform(0.7, 1.1) + random.uniform(0, 0.7) * smooth_noise(CELLS, 6, random)
    else:
        damaged = mistaken_map if clicked else blurred_map
        logits = damaged(resize(pixels, CELLS, CELLS), resize(alpha, CELLS, CELLS), random)
    if random.random() < 0.15:
        pixels = pixels[..., random.permutation(3)].copy()
    if random.random() < 0.7:
        pixels = recoloured(pixels, random)
    if random.random() < 0.15:
        pixels = developed(np.float32(pixels), random)
    crop = Crop(pixels, alpha, example.exact, softness, np.float32(logits))
    crop = _boxed(crop, random) if random.random() < 0.12 else crop
    return with_next_click(crop, random)[1] if clicked else crop


def _boxed(crop: Crop, random: Random) -> Crop:
    corner, size = extent(255 * crop.inside)
    before, after = np.rint(random.exponential(1.5, (2, 2)) * (random.random() < 0.7)).astype(int)
    (top, left), (bottom, right) = (corner - before).clip(0), corner + size + after
    return replace(crop, box=(int(left), int(top), int(right - left), int(bottom - top)))


def _mistakes(crop: Crop) -> tuple[Array, Array]:
    """The cells that the map misses, and those that it has too many."""
    inside, mapped = crop.inside, crop.logits > 0
    return np.uint8(inside & ~mapped), np.uint8(mapped & ~inside)


def with_next_click(crop: Crop, random: Random) -> tuple[float, Crop]:
    """How deep the largest mistake is, and the crop with a click near its middle."""
    depths = np.stack([cv2.distanceTransform(x, cv2.DIST_L2, 3).clip(0, CELLS) for x in _mistakes(crop)])
    if not depths.any():
        return 0, crop
    depths = depths * [cv2.blur(np.float32(x > 0), (5, 5)) for x in depths]
    side, y, x = np.unravel_index((depths * random.uniform(0.6, 1, depths.shape)).argmax(), depths.shape)
    return float(depths.max()), replace(crop, clicks=(*crop.clicks, (int(x), int(y), bool(side == 0))))


def _weights(crop: Crop) -> Array:
    """How much each pixel counts: most near the outline, and in a mistake that was clicked."""
    depth = signed_depth(crop.inside)
    cells = 1 + 2 * np.float32(np.abs(depth) < 3)
    # Without a click, a sure and deep mistake on a photo is mostly another idea of what the object is.
    deep = np.maximum(np.abs(depth), np.abs(signed_depth(crop.logits > -1))) > 3
    cells[(crop.logits * np.sign(depth) < -2) & deep] = 1 if crop.exact else 0.1
    for x, y, keep in crop.clicks:
        parts = cv2.connectedComponents(_mistakes(crop)[0 if keep else 1])[1]
        cells[(parts == parts[y, x]) & (parts > 0)] = 3
        cells[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2] = 8
    weights = resize(cells, SIDE, SIDE)
    if not crop.exact:  # a drawn outline is a pixel off, and says next to nothing about hair
        weights[outline_band(crop.alpha, 1)] *= 0.5
        soft = resize(crop.softness, SIDE, SIDE) > (255 + UNKNOWN) // 2
        weights[soft] *= 0.4
        weights[soft & outline_band(crop.alpha, 3)] = 0.05
    return weights


@dataclass(frozen=True)
class Crops:
    images: Tensor  # uint8 [N, SIDE, SIDE, 3]
    clues: Tensor  # uint8 [N, CELLS, CELLS, 4]
    alpha: Tensor  # [N, SIDE, SIDE], as are the next two
    weights: Tensor
    judged: Tensor  # whether an error counts as stray: it lies away from the outline
    softness: Tensor  # uint8 [N, CELLS, CELLS]

    @classmethod
    def of(cls, crops: Sequence[Crop]) -> Crops:
        rows = [
            (
                c.pixels,
                _core.mask_clues(c.logits, c.clicks, c.box),
                c.alpha,
                _weights(c),
                ~outline_band(c.alpha, 2),
                c.softness,
            )
            for c in crops
        ]
        images, clues, alpha, *rest = (torch.from_numpy(np.stack(part)) for part in zip(*rows, strict=True))
        return cls(images, clues, alpha / 255, *rest)
