"""Makes a photo's object harder to see.

In saliency datasets the object is more colourful and sharper than its ground, so a head can get by on those
two cues, and then fails in the wild. A photo is a uint8 array [H, W, 4]: RGB and the mask.
"""

import numpy as np
import torch

from ifisl_fast.models.graph import Array

from .photos import resize


def _blurred(photo: Array) -> Array:
    height, width = photo.shape[:2]
    return resize(resize(photo, height // 4 + 1, width // 4 + 1), height, width)


def match_colours(photo: Array, amount: float, share: float) -> Array:
    """Closes `amount` of the gap between the mean colours. The ground moves `share` of that way."""
    sample = photo[::6, ::6].reshape(-1, 4)
    inside = sample[:, 3] > 127
    if inside.all() or not inside.any():
        return photo
    gap = amount * (sample[inside, :3].mean(0) - sample[~inside, :3].mean(0))
    shifts = np.zeros((256, 4), np.int16)  # for each level of the mask, blurred so that it leaves no seam
    shifts[:, :3] = np.rint((share - np.arange(256)[:, None] / 255) * gap)
    return (photo + shifts[_blurred(photo)[..., 3]]).clip(0, 255).astype(np.uint8)


def shift_focus(photo: Array, amount: float) -> Array:
    """Softens the object and sharpens its ground."""
    sharp, soft = torch.from_numpy(np.array(photo)), torch.from_numpy(_blurred(photo)).float()
    gain = amount * (1.2 - 1.8 / 255 * soft[..., 3:])
    shifted = (sharp + gain * (sharp - soft)).round_().clamp_(0, 255).byte().numpy()
    shifted[..., 3] = photo[..., 3]
    return shifted
