"""S-measure (Fan, Cheng, Liu, Li, Borji, ICCV 2017) and E-measure (Fan et al., IJCAI 2018)."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]


def s_measure(shares: Floats, truth: NDArray[np.bool_]) -> float:
    """The mean of an object score and a region score, for a map in 0..1."""
    area = float(truth.mean())
    if area in (0, 1):
        return 1 - abs(area - float(shares.mean()))
    objects = area * _evenly_high(shares[truth]) + (1 - area) * _evenly_high(1 - shares[~truth])
    # The regions are the four blocks that meet just past the object's centroid.
    centroid = (round(np.average(range(len(counts)), weights=counts)) for counts in map(truth.sum, (1, 0)))
    blocks = product(*((slice(middle + 1), slice(middle + 1, None)) for middle in centroid))
    regions = sum(
        truth[block].size * _similarity(shares[block], truth[block]) for block in blocks if truth[block].size
    )
    return max(0.0, (objects + regions / truth.size) / 2)


def _evenly_high(shares: Floats) -> float:
    mean, spread = shares.mean(), shares.std(ddof=1) if shares.size > 1 else 0
    return float(2 * mean / (mean**2 + 1 + spread))


def _similarity(shares: Floats, truth: NDArray[np.bool_]) -> float:
    """SSIM over one window, without its constants."""
    ours, theirs = shares.mean(), truth.mean()
    covariance = ((shares - ours) * (truth - theirs)).mean()
    scale = (ours**2 + theirs**2) * (shares.var() + theirs * (1 - theirs))
    return float(4 * ours * theirs * covariance / scale) if scale else 1.0


def e_measure(hits: NDArray[np.int64], chosen: NDArray[np.int64], area: int, pixels: int) -> Floats:
    """For each binary map that has `chosen` pixels, of which `hits` lie on an object of that `area`.

    As in the authors' code, the sum is divided by one less than the pixels, so it can be just over 1.
    """
    if area in (0, pixels):
        return np.asarray((chosen if area else pixels - chosen) / max(pixels - 1, 1))
    total = np.zeros(len(hits))
    kinds = (1, 1, hits), (1, 0, chosen - hits), (0, 1, area - hits), (0, 0, pixels - chosen - area + hits)
    for in_map, in_truth, count in kinds:
        ours, theirs = in_map - chosen / pixels, in_truth - area / pixels
        alignment = 2 * ours * theirs / (ours**2 + theirs**2)
        total += count * (1 + alignment) ** 2 / 4
    return total / (pixels - 1)
