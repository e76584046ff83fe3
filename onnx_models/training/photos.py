"""Reads a dataset into memory, at a size that suits training."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from ifisl_fast.cutout import cut_out
from ifisl_fast.evaluation import pairs, read_mask
from ifisl_fast.images import load
from ifisl_fast.images.picture import full_scale
from ifisl_fast.models.graph import Array

LONGEST_SIDE = 384


def resize(scene: Array, height: int, width: int) -> Array:
    planes = torch.from_numpy(np.array(scene, order="C"))[None].permute(0, 3, 1, 2)
    planes = functional.interpolate(planes, (height, width), mode="bilinear", antialias=True)
    return planes[0].permute(1, 2, 0).numpy()


def read_photo(image: Path, mask: Path) -> Array:
    """uint8 [H, W, 4]: RGB, on white where it was transparent, and the mask."""
    picture, truth = load(image), read_mask(mask)
    if truth.shape != picture.pixels.shape[:2]:
        raise ValueError(
            f"{image} is {picture.size[0]} x {picture.size[1]}, but its mask is {truth.shape[1]} x "
            f"{truth.shape[0]}; save them at one size"
        )
    colours = cut_out(picture, np.ones(truth.shape, np.float32), background=(255, 255, 255))
    colours = np.rint(colours * np.float32(255 / full_scale(colours.dtype))).astype(np.uint8)
    scale = min(1, LONGEST_SIDE / max(truth.shape))
    return resize(
        np.dstack([colours, truth * np.uint8(255)]), *(max(1, round(scale * n)) for n in truth.shape)
    )


def read_photos(dataset: Path) -> list[Array]:
    return [read_photo(image, mask) for image, mask in pairs(dataset)]
