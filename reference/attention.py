"""Objectness from a self-supervised transformer: its attention, spread by a random walk over the patches."""

from types import SimpleNamespace

import numpy as np
from scipy import special
from sklearn.metrics.pairwise import cosine_similarity

from .ifisl import stretch
from .resampling import Array


def spread(attention: Array, features: Array, p: SimpleNamespace) -> Array:
    """From the class token's logits (h, w) and the patches' features (h, w, C), to 0..1 on the same grid."""
    offsets = (np.moveaxis(np.indices(attention.shape), 0, 2) + 0.5) / attention.shape - 0.5
    seeds = attention - p.centre_pull * np.square(offsets).sum(2)
    cosines = cosine_similarity(features.reshape(attention.size, -1).astype(float))
    walk = np.linalg.matrix_power(special.softmax(cosines / p.spread_theta, axis=1), p.spread_steps)
    return stretch(walk @ seeds.ravel()).reshape(attention.shape) ** p.attention_power
