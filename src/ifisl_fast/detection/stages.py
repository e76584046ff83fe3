"""The pipeline's intermediate values. One-dimensional arrays have an entry for each superpixel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core

_RULES = ("local_consistency", "feature_contrast", "spatial_compactness")  # in the order of the core's bits


@dataclass(frozen=True, eq=False)
class Round:
    weights: dict[str, float]
    """Of the priors in `coarse`; IFISL only."""
    coarse: NDArray[np.float32]
    samples: NDArray[np.int8]
    """+1 object, -1 background, 0 neither; before the rules."""
    removed: dict[str, NDArray[np.bool_]]
    """What each rule removed; IFISL only."""
    saliency: NDArray[np.float32]

    @classmethod
    def of(cls, core: _core.Round) -> Round:
        bits = np.array(core.removed, np.uint8)
        removed = {rule: (bits >> k & 1).astype(bool) for k, rule in enumerate(_RULES) if bits.size}
        samples = np.array(core.samples, np.int8)
        return cls(dict(core.weights), _floats(core.coarse), samples, removed, _floats(core.saliency))


@dataclass(frozen=True, eq=False)
class Stages:
    superpixels: NDArray[np.int32]
    """Each pixel's superpixel, at the working size."""
    priors: dict[str, NDArray[np.float32]]
    rounds: list[Round]
    smoothed: NDArray[np.float32]
    times: dict[str, float]
    """Seconds in each stage that the detection ran, up to but without the writing of the full-size map."""

    @classmethod
    def of(cls, result: _core.Result) -> Stages:
        core = result.stages()
        return cls(
            result.superpixels(),
            {name: _floats(prior) for name, prior in core.priors},
            [Round.of(each) for each in core.rounds],
            _floats(core.smoothed),
            dict(core.seconds),
        )

    def paint(self, values: NDArray[Any]) -> NDArray[Any]:
        """Superpixels' values as an image of the working size."""
        painted: NDArray[Any] = np.asarray(values)[self.superpixels]
        return painted


def _floats(values: list[float]) -> NDArray[np.float32]:
    return np.array(values, np.float32)
