"""Masks for the photos that have none, or doubtful ones.

It is IFISL's idea at a larger scale: inaccurate labels, rules that drop the doubtful, and another round.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit
from tqdm import tqdm

from ifisl_fast.export.ops import Array

from .collection import stored_photos
from .photos import Photo, label_path, read_photo, resize, save_label
from .sources import Source
from .teacher import Teacher

Redraw = Callable[[Array, Array], Array]


def in_batches[Item](items: Sequence[Item], title: str) -> Iterator[Sequence[Item]]:
    for start in tqdm(range(0, len(items), 8), title, unit_scale=8, mininterval=20):
        yield items[start : start + 8]


def _iou(a: Array, b: Array) -> float:
    return float((a & b).sum() / max(1, int((a | b).sum())))


def _is_decided(logits: Array) -> bool:
    """It shows an object, and little of it is in doubt."""
    return bool((logits > 0).mean() > 0.01 and (np.abs(logits) < 1.5).sum() < 0.12 * (logits > 0).sum())


def vet(kind: str, photo: Photo, logits: Array, redraw: Redraw) -> Array | None:
    """The mask to learn from, given the teacher's `logits`; None if there is doubt. See sources.toml."""
    if kind == "checked":
        return photo.mask if _iou(photo.mask > 127, logits > 0) > 0.65 else None
    if kind == "redrawn":
        # SAM can settle an outline, but not which object is meant, so hopeless maps are not worth its time.
        if (np.abs(logits) < 1.5).sum() > 0.4 * (logits > 0).sum():
            return None
        coarse, logits = logits, redraw(photo.pixels, logits)
        if _iou(coarse > 0, logits > 0) < 0.88:
            return None
    return np.uint8(np.rint(255 * expit(2 * logits))) if _is_decided(logits) else None


@cache
def _redrawer() -> Redraw:
    from .redrawing import Redrawer

    return Redrawer()


def label_masks(teacher: Teacher, source: Source, work: Path) -> None:
    """Gives each photo of `source` a vetted mask or a mark that it was dropped, unless it has either."""
    for path in tqdm(stored_photos(source, work), source.name, mininterval=20):
        if not (label_path(path, "vetted-mask").exists() or path.with_suffix(".dropped").exists()):
            photo = read_photo(path)
            logits = resize(teacher(photo.pixels), *photo.shape)
            mask = vet(source.masks, photo, logits, lambda *given: _redrawer()(*given))
            if mask is None:
                path.with_suffix(".dropped").touch()
            else:
                save_label(path, "vetted-mask", mask)
