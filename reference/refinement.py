"""The colour guided filter (He, Sun and Tang, 2013)."""

import numpy as np
from scipy.ndimage import uniform_filter

from .ifisl import Array


def guided_filter(guide: Array, values: Array, radius: int, epsilon: float) -> Array:
    def mean(array: Array) -> Array:
        return uniform_filter(array, 2 * radius + 1, mode="nearest", axes=(0, 1))

    guide, values = guide.astype(float), values.astype(float)[..., None]
    colour = mean(guide)
    variance = mean(guide[..., None] * guide[..., None, :]) - colour[..., None] * colour[..., None, :]
    covariance = mean(guide * values) - colour * mean(values)
    gains = np.linalg.solve(variance + epsilon * np.eye(3), covariance[..., None])[..., 0]
    offset = mean(values)[..., 0] - (gains * colour).sum(2)
    return (mean(gains) * guide).sum(2) + mean(offset)
