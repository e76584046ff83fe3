"""The five window cues of Alexe, Deselaers and Ferrari (2012), on a 32 x 32 grid of 3 x 3 pixel cells."""

import functools
import itertools
from types import SimpleNamespace

import numpy as np
from scipy import ndimage, stats
from skimage.segmentation import felzenszwalb

from .ifisl import stretch
from .resampling import Array, resized

GRID, SIDE = 32, 96


@functools.cache
def windows() -> Array:
    """(left, right, top, bottom) x 3500, drawn as the core draws them, by the minimal standard generator."""
    draws = (
        state % (GRID + 1)
        for state in itertools.accumulate(itertools.repeat(48271), lambda a, b: a * b % (2**31 - 1))
    )
    intervals = ((low, high) for low, high in zip(draws, draws, strict=True) if high - low >= 4)
    return np.reshape(list(itertools.islice(intervals, 7000)), (-1, 4)).T


def grown(boxes: Array, x: Array, y: Array) -> Array:
    return np.clip(boxes + np.stack([-x, x, -y, y]), 0, GRID)


def sums(image: Array, boxes: Array) -> Array:
    """Over each box, of the cells' means."""
    cells = resized(image, (GRID, GRID))
    integral = np.pad(cells.cumsum(0).cumsum(1), [(1, 0), (1, 0), (0, 0)][: image.ndim])
    left, right, top, bottom = boxes
    return integral[bottom, right] - integral[bottom, left] - integral[top, right] + integral[top, left]


def one_hot(labels: Array) -> Array:
    return labels[..., None] == np.unique(labels)


def multiscale_saliency(rgb: Array) -> Array:
    small, total = resized(rgb, (64, 64)), np.zeros((64, 64))
    for side in (16, 24, 32, 48, 64):
        spectrum = np.fft.fft2(resized(small, (side, side)), axes=(0, 1), norm="ortho")
        amplitude = np.log(np.abs(spectrum) ** 2 + 1e-2) / 2
        residual = amplitude - ndimage.uniform_filter(amplitude, 3, mode="wrap", axes=(0, 1))
        energy = np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)), axes=(0, 1))) ** 2
        total += stretch(
            ndimage.gaussian_filter(resized(energy.sum(2), (64, 64)), 2.5, mode="nearest", radius=7)
        )
    return stretch(total)


def from_windows(rgb: Array, lab: Array, p: SimpleNamespace, segments: Array | None = None) -> Array:
    boxes = left, right, top, bottom = windows()
    width, height = right - left, bottom - top
    area, lab = width * height, resized(lab, (SIDE, SIDE))

    saliency = multiscale_saliency(rgb)
    spectral = sums(saliency * (saliency > 0.35), boxes) * sums(saliency > 0.35, boxes) / area

    bins = one_hot(np.clip(lab / (25, 20, 20) + (0, 4.5, 3.5), 0, (3, 7, 7)).astype(int) @ (64, 8, 1))
    inside = sums(bins, boxes)
    ring = sums(bins, grown(boxes, width // 2, height // 2)) - inside
    a, b = inside / area[:, None], ring / np.maximum(ring.sum(1, keepdims=True), 0.5)
    colour = ((a - b) ** 2 / (a + b + 1e-9)).sum(1) * (ring.sum(1) > 0.5)

    if segments is None:
        segments = felzenszwalb(resized(rgb, (SIDE, SIDE)) / 255, 500, sigma=0, min_size=30)
    inside = sums(members := one_hot(segments), boxes)
    straddling = 1 - np.minimum(inside, members.mean((0, 1)) * GRID**2 - inside).sum(1) / area

    gradient = np.pad(np.square(np.gradient(lab[..., 0])).sum(0)[1:-1, 1:-1], 1)
    edges = gradient > 2 * gradient.mean()
    edge = (sums(edges, boxes) - sums(edges, grown(boxes, -(width // 4), -(height // 4)))) / (
        2 * (width + height)
    )

    shape = np.stack([(left + right) / 2, (top + bottom) / 2, width, height], axis=1) / GRID
    location = stats.norm.pdf(shape, 0.5, (0.2, 0.2, 0.25, 0.25)).prod(1)

    weights = (p.spectral_cue, p.colour_cue, p.straddling_cue, p.edge_cue, p.location_cue)
    scores = np.dot(
        weights, np.nan_to_num(stats.zscore([spectral, colour, straddling, edge, location], axis=1))
    )
    return heat_map(scores, rgb.shape, p)


def heat_map(scores: Array, shape: tuple[int, ...], p: SimpleNamespace) -> Array:
    """Each pixel sums the scores of the best windows over it."""
    left, right, top, bottom = windows()
    scores = np.maximum(scores - np.sort(scores)[-p.best_windows - 1], 0)
    cells = np.arange(GRID)[:, None]
    heat = (((top <= cells) & (cells < bottom)) * scores) @ ((left <= cells) & (cells < right)).T
    return resized(stretch(heat), shape)
