"""Makes a photo's object harder to see.

In saliency datasets the object is more colourful and sharper than its ground, so a network can get by on
those two cues, and then fails in the wild.
"""

from dataclasses import replace

import cv2
import numpy as np

from .photos import Photo


def match_colours(photo: Photo, amount: float, share: float) -> Photo:
    """Closes `amount` of the gap between the mean colours. The ground moves `share` of that way."""
    sample, inside = photo.pixels[::6, ::6], photo.mask[::6, ::6] > 127
    if inside.all() or not inside.any():
        return photo
    gap = amount * (sample[inside].mean(0) - sample[~inside].mean(0))
    # One shift for each level of the mask, which is blurred so that it leaves no seam.
    shifts = np.rint((share - np.arange(256)[:, None, None] / 255) * gap).astype(np.int16)
    levels = cv2.cvtColor(cv2.blur(photo.mask, (7, 7)), cv2.COLOR_GRAY2RGB)
    return replace(photo, pixels=cv2.add(photo.pixels, cv2.LUT(levels, shifts), dtype=cv2.CV_8U))


def shift_focus(photo: Photo, amount: float) -> Photo:
    """Softens the object and sharpens its ground."""
    soft = cv2.blur(photo.pixels, (5, 5))
    ground, subject = (
        cv2.addWeighted(photo.pixels, 1 + g, soft, -g, 0) for g in (1.2 * amount, -0.6 * amount)
    )
    inside = cv2.blur(photo.mask, (7, 7)) / np.float32(255)
    return replace(photo, pixels=cv2.blendLinear(subject, ground, inside, 1 - inside))
