"""The photos that a training draws from."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .photos import Photo, label_path, read_photo
from .sources import Source


class Collection:
    """The labelled photos of `sources` in `work`. Unless `model_labels`, only their authors' labels count."""

    def __init__(self, sources: Iterable[Source], work: Path, *, model_labels: bool) -> None:
        self._sets: dict[str, list[tuple[float, list[Path], str]]] = {}
        self._model_labels = model_labels
        for source in sources:
            paths, label = labelled_photos(source, work)
            if paths and (model_labels or label == "mask"):
                self._sets.setdefault(source.role, []).append((source.share, paths, label))

    def has(self, role: str) -> bool:
        return role in self._sets

    def draw(self, role: str, random: np.random.Generator) -> Photo:
        shares = np.array([share for share, *_ in self._sets[role]])
        _, paths, mask = self._sets[role][random.choice(len(shares), p=shares / shares.sum())]
        path = paths[random.integers(len(paths))]
        modelled = self._model_labels and label_path(path, "model-heads").exists()
        return read_photo(path, mask, "model-heads" if modelled else "heads")


def labelled_photos(source: Source, work: Path) -> tuple[list[Path], str]:
    """Those that have a mask to learn from, and that label's name."""
    label = "mask" if source.masks == "authors" else "vetted-mask"
    return [path for path in stored_photos(source, work) if label_path(path, label).exists()], label


def stored_photos(source: Source, work: Path) -> list[Path]:
    return sorted((work / "photos" / source.name).glob("[!.]*.jpg"))
