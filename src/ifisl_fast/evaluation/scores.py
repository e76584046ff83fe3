"""The field's measures, on 8-bit maps.

S-measure, E-measure, weighted F and max mean F first stretch each map to 0..1, as PySODMetrics does. The
others take the map as it is.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boundary import CLEAN, boundary_precision_recall, stray
from .structure import e_measure, s_measure
from .weighted import weighted_f

_BETA_SQUARED = 0.3
_LEVELS = np.arange(256)


MEASURES = {
    "max_f": "max F",
    "max_mean_f": "max mean F",
    "adaptive_f": "adaptive F",
    "weighted_f": "weighted F",
    "s_measure": "S-measure",
    "max_e": "max E",
    "mean_e": "mean E",
    "adaptive_e": "adaptive E",
    "mae": "MAE",
    "iou": "IoU",
    "boundary_f": "boundary F",
    "stray": "stray",
    "clean": "clean",
}
"""The title of each score in a `Summary`."""


@dataclass(frozen=True, eq=False)
class Summary:
    """The scores of one map or of many. For many, each is the mean unless it says otherwise."""

    images: int
    max_f: float
    """The best F on the precision-recall curve."""
    max_mean_f: float
    """The best, over the thresholds, of the images' mean F. PySODMetrics calls this max F."""
    adaptive_f: float
    """With each map cut at twice its mean."""
    weighted_f: float
    s_measure: float
    max_e: float
    """The best, over the thresholds, of the images' mean E-measure."""
    mean_e: float
    adaptive_e: float
    mae: float
    iou: float
    """Intersection over union, with maps cut at 0.5."""
    boundary_f: float | None
    """F of the outlines, with maps cut at 0.5; None unless asked for."""
    stray: float | None
    """The median, over the images that have an object; None if there are none, or unless asked for."""
    clean: float | None
    """The share of those images with a stray under 0.3."""
    precision: NDArray[np.float64]
    """For each threshold 0..255."""
    recall: NDArray[np.float64]


class Scores:
    """Adds up maps' scores, and keeps no map. `boundary` adds boundary F, stray and clean."""

    def __init__(self, *, boundary: bool = False) -> None:
        self._boundary = boundary
        self._images = 0
        self._sums: dict[str, Any] = {}
        self._strays: list[float] = []

    def add(self, saliency: NDArray[Any], mask: NDArray[Any]) -> Summary:
        """Score a map against a mask of its shape, and give its own scores.

        Each is uint8, bool, or float in 0..1.
        """
        levels, truth = _as_levels(saliency, "map"), _as_levels(mask, "mask") >= 128
        if levels.ndim != 2 or levels.shape != truth.shape:
            raise ValueError(
                f"the map has shape {levels.shape} and the mask {truth.shape}; both must be (H, W)"
            )
        counts = np.array([np.bincount(each, minlength=256) for each in (levels[truth], levels.ravel())])
        own = _plain_scores(counts) | _stretched_scores(counts, levels, truth)
        if self._boundary:
            own["boundary_f"] = _f_measure(*boundary_precision_recall(levels >= 128, truth))
        strays = [stray(levels, truth)] if self._boundary and truth.any() else []
        self._images += 1
        self._sums = {name: self._sums.get(name, 0) + value for name, value in own.items()}
        self._strays += strays
        return _summary(1, own, strays)

    def summary(self) -> Summary:
        if not self._images:
            raise ValueError("there is nothing to sum up; add a map first")
        return _summary(self._images, self._sums, self._strays)


def _summary(images: int, sums: dict[str, Any], strays: list[float]) -> Summary:
    means = {name: total / images for name, total in sums.items()}
    precision, recall, f, e = (means.pop(name) for name in ("precision", "recall", "f", "e"))
    means |= {
        "max_f": _f_measure(precision, recall).max(),
        "max_mean_f": f.max(),
        "max_e": e.max(),
        "mean_e": e.mean(),
    }
    if strays:
        means |= {"stray": np.median(strays), "clean": np.mean(np.less(strays, CLEAN))}
    scores: dict[str, Any] = {name: float(means[name]) if name in means else None for name in MEASURES}
    return Summary(images, precision=precision, recall=recall, **scores)


def _plain_scores(counts: NDArray[np.int64]) -> dict[str, Any]:
    """`counts` is two histograms of the map: on the object, and everywhere."""
    (on_object, everywhere), (hits, chosen) = counts, _at_or_above(counts)
    precision, recall = _precision_recall(hits, chosen)
    twice_mean = min(255, int(np.ceil(2 * (everywhere @ _LEVELS) / chosen[0])))
    error = on_object @ (255 - _LEVELS) + (everywhere - on_object) @ _LEVELS
    union = chosen[128] + hits[0] - hits[128]
    return {
        "precision": precision,
        "recall": recall,
        "adaptive_f": _f_measure(precision[twice_mean], recall[twice_mean]),
        "mae": error / (255 * chosen[0]),
        "iou": hits[128] / union if union else 1,
    }


def _stretched_scores(
    counts: NDArray[np.int64], levels: NDArray[np.uint8], truth: NDArray[np.bool_]
) -> dict[str, Any]:
    share_of = _LEVELS / 255
    low, high = share_of[levels.min()], share_of[levels.max()]
    if low < high:
        share_of = ((share_of - low) / (high - low)).clip(0, 1)
    shares = share_of[levels]
    # For each threshold on the stretched map, the least level that passes. The adaptive one comes last.
    passing = np.searchsorted(np.floor(255 * share_of), _LEVELS)
    adaptive = np.searchsorted(share_of, min(1, 2 * shares.mean()))
    hits, chosen = _at_or_above(counts)[:, [*passing, adaptive]]
    e = e_measure(hits, chosen, int(hits[0]), levels.size)
    return {
        "f": _f_measure(*_precision_recall(hits, chosen))[:-1],
        "e": e[:-1],
        "adaptive_e": e[-1],
        "s_measure": s_measure(shares, truth),
        "weighted_f": weighted_f(shares, truth),
    }


def _at_or_above(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]


def _precision_recall(hits: NDArray[np.int64], chosen: NDArray[np.int64]) -> tuple[Any, Any]:
    """The first threshold takes every pixel."""
    return hits / np.maximum(chosen, 1), hits / max(hits[0], 1)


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
