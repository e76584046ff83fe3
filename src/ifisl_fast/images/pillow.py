"""PIL images, read to the same pixels as the files that they came from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags
from PIL.Image import Image

from ..errors import ImageError
from .arrays import checked_pixels
from .picture import Picture, check_size, upright


def from_pillow(image: Image, max_pixels: int) -> Picture:
    check_size(*image.size, max_pixels)
    try:
        image.load()
    except OSError as error:
        raise ImageError(f"cannot read the PIL image: {error}") from error
    icc = image.info.get("icc_profile") or None
    if image.mode == "CMYK":
        from . import vips

        pixels = vips.to_array(vips.from_array(np.asarray(image), icc, "cmyk").colourspace("srgb"))
    else:
        pixels = _samples(image)
    # Read after loading, which is when Pillow turns a TIFF upright and drops its tag.
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    pixels = upright(checked_pixels(pixels, max_pixels), orientation)
    return Picture.of(pixels, icc=None if image.mode in ("CMYK", "LAB") else icc)


def _samples(image: Image) -> NDArray[Any]:
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):
        return _deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _deep_grey(image: Image) -> NDArray[Any]:
    """Pillow's own conversions clip these to white."""
    grey = np.asarray(image)
    if image.mode == "I" and not (grey.min() >= 0 and 255 < grey.max() <= 65535):
        raise ValueError(
            f"the PIL image has mode I and values from {grey.min()} to {grey.max()}, so its depth is "
            'unknown; pass image.convert("L") for 8 bits or image.convert("I;16") for 16'
        )
    grey = grey.astype(np.uint16)
    if "transparency" in image.info:
        return np.dstack([grey, (grey != image.info["transparency"]) * np.uint16(65535)])
    return grey
