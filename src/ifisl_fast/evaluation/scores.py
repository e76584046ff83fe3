"""The field's metrics, on 8-bit maps that are not stretched."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boundary import boundary_precision_recall

_BETA_SQUARED = 0.3
_LEVELS = np.arange(256)


@dataclass(frozen=True, eq=False)
class Summary:
    images: int
    max_f: float
    """The best F on the precision-recall curve."""
    adaptive_f: float
    """The mean F, with each map cut at twice its mean."""
    mae: float
    iou: float
    """The mean intersection over union, with maps cut at 0.5."""
    boundary_f: float | None
    """The mean F of the outlines, with maps cut at 0.5; None unless asked for."""
    precision: NDArray[np.float64]
    """The mean over the images, for each threshold 0..255."""
    recall: NDArray[np.float64]


class Scores:
    """Adds up maps' scores, in constant memory."""

    def __init__(self, *, boundary: bool = False) -> None:
        self._boundary = boundary
        self._images = 0
        self._curves = np.zeros((2, 256))
        self._sums = np.zeros(4)

    def add(self, saliency: NDArray[Any], mask: NDArray[Any]) -> None:
        """Score a map against a mask of its shape. Each is uint8, bool, or float in 0..1."""
        levels, truth = _as_levels(saliency, "map"), _as_levels(mask, "mask") >= 128
        if levels.ndim != 2 or levels.shape != truth.shape:
            raise ValueError(
                f"the map has shape {levels.shape} and the mask {truth.shape}; both must be (H, W)"
            )
        on_object = np.bincount(levels[truth], minlength=256)
        everywhere = np.bincount(levels.ravel(), minlength=256)
        # Entry t counts the pixels of level t or more.
        hits, chosen = (np.cumsum(counts[::-1])[::-1] for counts in (on_object, everywhere))
        precision, recall = hits / np.maximum(chosen, 1), hits / np.maximum(hits[0], 1)

        twice_mean = min(255, int(np.ceil(2 * (everywhere @ _LEVELS) / levels.size)))
        error = on_object @ (255 - _LEVELS) + (everywhere - on_object) @ _LEVELS
        union = chosen[128] + hits[0] - hits[128]
        self._images += 1
        self._curves += precision, recall
        self._sums += (
            _f_measure(precision[twice_mean], recall[twice_mean]),
            error / (255 * levels.size),
            hits[128] / union if union else 1,
            _f_measure(*boundary_precision_recall(levels >= 128, truth)) if self._boundary else 0,
        )

    def summary(self) -> Summary:
        if not self._images:
            raise ValueError("there is nothing to sum up; add a map first")
        precision, recall = self._curves / self._images
        adaptive_f, mae, iou, boundary_f = (self._sums / self._images).tolist()
        max_f = float(_f_measure(precision, recall).max())
        return Summary(
            self._images,
            max_f,
            adaptive_f,
            mae,
            iou,
            boundary_f if self._boundary else None,
            precision,
            recall,
        )


def _f_measure(precision: Any, recall: Any) -> Any:
    return (1 + _BETA_SQUARED) * precision * recall / np.maximum(_BETA_SQUARED * precision + recall, 1e-12)


def _as_levels(values: NDArray[Any], name: str) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    if values.dtype == np.bool_:
        return np.asarray(values * np.uint8(255))
    if not (values.min() >= 0 and values.max() <= 1):
        raise ValueError(f"the {name} runs from {values.min()} to {values.max()}; pass 0..1, or uint8")
    levels: NDArray[np.uint8] = np.rint(values * 255).astype(np.uint8)
    return levels
