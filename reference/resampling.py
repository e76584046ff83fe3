"""Changes of size, as matrices: by area when shrinking, bilinear when enlarging."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def bilinear_matrix(outputs: int, inputs: int) -> Array:
    positions = np.clip((np.arange(outputs) + 0.5) * inputs / outputs - 0.5, 0, inputs - 1)
    return np.maximum(1 - np.abs(positions[:, None] - np.arange(inputs)), 0)


def area_matrix(outputs: int, inputs: int) -> Array:
    edges = np.arange(outputs + 1)[:, None] * inputs / outputs
    return np.diff(np.clip(edges - np.arange(inputs), 0, 1), axis=0) * outputs / inputs


def resized(pixels: Array, shape: tuple[int, ...]) -> Array:
    for axis in (0, 1):
        matrix = bilinear_matrix if pixels.shape[axis] < shape[axis] else area_matrix
        pixels = np.tensordot(matrix(shape[axis], pixels.shape[axis]), pixels, (1, axis)).swapaxes(0, axis)
    return pixels
