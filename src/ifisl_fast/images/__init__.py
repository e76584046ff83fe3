"""Images as people have them (arrays, PIL images, files), brought to one form."""

import os
import sys
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from .arrays import checked_pixels
from .picture import MAX_PIXELS, Picture, Pixels, check_size

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["MAX_PIXELS", "ImageLike", "Picture", "is_one_image", "load"]

type ImageLike = Pixels | Image | str | os.PathLike[str] | bytes | Picture
FILE_TYPES = (str, os.PathLike, bytes, bytearray, memoryview)


def load(
    image: ImageLike,
    *,
    channel_order: str = "rgb",
    max_pixels: int = MAX_PIXELS,
    shrink_to: int | None = None,
) -> Picture:
    """Check `image` and give its upright pixels. A uint8, uint16 or float32 array is not copied.

    `channel_order` describes arrays only. With `shrink_to`, a JPEG file may be decoded at a
    smaller scale that keeps both sides at least that long.
    """
    if isinstance(image, np.ndarray):
        pixels = checked_pixels(image, max_pixels)
        return Picture.of(pixels, bgr=channel_order == "bgr" and pixels.shape[2] >= 3)
    if isinstance(image, Picture):
        check_size(*image.size, max_pixels)
        return image
    if isinstance(image, FILE_TYPES):
        from .decoding import ImageFile

        return ImageFile(image, max_pixels).first(shrink_to)
    if _is_pil_image(image):
        from .pillow import from_pillow

        return from_pillow(image, max_pixels)
    raise TypeError(
        f"got {type(image).__name__} as the image; pass a NumPy array (see numpy.asarray), a PIL image, "
        "a path or the bytes of an image file"
    )


def is_one_image(value: object) -> bool:
    """Several of these are iterable, so a loop would take their rows or letters for images."""
    if isinstance(value, np.ndarray):
        return value.ndim == 2 or (value.ndim == 3 and value.shape[2] <= 4)
    return isinstance(value, (*FILE_TYPES, Picture)) or _is_pil_image(value)


def _is_pil_image(value: object) -> TypeGuard[Image]:
    # Whoever holds a PIL image has imported Pillow.
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)
