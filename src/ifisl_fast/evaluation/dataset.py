"""Labelled datasets on disk: a folder with images/ and masks/, matched by name."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..images import load
from ..images.finding import find_images
from ..images.picture import full_scale, split_alpha


def pairs(dataset: str | os.PathLike[str]) -> list[tuple[Path, Path]]:
    """Each image of `dataset` with its mask, in order of name."""
    images, masks = Path(dataset, "images"), Path(dataset, "masks")
    if not (images.is_dir() and masks.is_dir()):
        raise ValueError(f"{dataset} is not a dataset; pass a folder that holds images/ and masks/")
    return matching(images, masks)


def matching(folder: Path, partners: Path) -> list[tuple[Path, Path]]:
    """Each image below `folder`, with the one below `partners` whose name differs at most in its suffix."""
    wanted, offered = _by_stem(folder), _by_stem(partners)
    if not wanted:
        raise ValueError(f"{folder} holds no images")
    if missing := [path for stem, path in wanted.items() if stem not in offered]:
        raise ValueError(f"{partners} has no match for {len(missing)} of the files, such as {missing[0]}")
    return [(path, offered[stem]) for stem, path in wanted.items()]


def read_map(path: str | os.PathLike[str], shape: tuple[int, ...] | None = None) -> NDArray[np.uint8]:
    """A saved map as 8 bits (its brightest channel, zero where transparent), resized to `shape` if given."""
    # Its samples are shares, not colours, so a profile is not applied.
    colours, alpha = split_alpha(load(path).pixels)
    scale = np.float32(full_scale(colours.dtype))
    grey = np.maximum.reduce([colours[..., channel] for channel in range(colours.shape[2])]) * (255 / scale)
    levels = np.rint(grey if alpha is None else grey * (alpha / scale)).astype(np.uint8)
    if shape is not None and shape != levels.shape:
        return np.asarray(Image.fromarray(levels).resize((shape[1], shape[0]), Image.Resampling.BILINEAR))
    return np.asarray(levels)


def read_mask(path: str | os.PathLike[str]) -> NDArray[np.bool_]:
    """True where the file is 128 or more."""
    grey = read_map(path)
    if 0 < grey.max() < 128:
        raise ValueError(f"the mask {path} reaches only {grey.max()}; save it with 255 for the object")
    return grey >= 128


def _by_stem(folder: Path) -> dict[Path, Path]:
    found: dict[Path, Path] = {}
    for path in find_images(folder):
        other = found.setdefault(path.relative_to(folder).with_suffix(""), path)
        if other != path:
            raise ValueError(f"{other} and {path} differ only in their suffix; remove or rename one")
    return found
