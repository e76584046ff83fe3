"""Pixels between NumPy and libvips."""

from typing import Any

import numpy as np
import pyvips
from numpy.typing import NDArray

# No image is used twice here, so the cache would only keep files open and their pixels in memory.
pyvips.cache_set_max(0)

_STRIP_PIXELS = 1 << 18
_PROFILE = "icc-profile-data"


def to_array(image: pyvips.Image) -> NDArray[Any]:
    """Compute `image` strip by strip, on the calling thread.

    libvips's own way to do this needs its thread pool, which hangs in a forked child.
    """
    width, height = image.width, image.height
    pixels = np.empty((height, width, image.bands), pyvips.vimage.FORMAT_TO_TYPESTR[image.format])
    region = pyvips.Region.new(image)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = pixels[top : top + rows]
        strip.reshape(-1)[:] = np.frombuffer(region.fetch(0, top, width, len(strip)), pixels.dtype)
    return pixels


def from_array(pixels: NDArray[Any], icc: bytes | None = None, space: str | None = None) -> pyvips.Image:
    """`pixels`, (H, W, C), as an image in the colour space `space`: by default grey or RGB."""
    height, width, bands = pixels.shape
    image = pyvips.Image.new_from_memory(
        np.ascontiguousarray(pixels), width, height, bands, band_format(pixels.dtype)
    ).copy(interpretation=space or colour_space(pixels.dtype, bands))
    if icc:
        image.set_type(pyvips.GValue.blob_type, _PROFILE, icc)
    return image


def band_format(dtype: np.dtype[Any]) -> str:
    return {"B": "uchar", "H": "ushort", "f": "float"}[dtype.char]


def colour_space(dtype: np.dtype[Any], bands: int) -> str:
    return (("grey16", "rgb16") if dtype == np.uint16 else ("b-w", "srgb"))[bands >= 3]


def profile(image: pyvips.Image) -> bytes | None:
    return image.get(_PROFILE) if image.get_typeof(_PROFILE) else None


def reason(error: pyvips.Error) -> str:
    """The last of libvips's messages. Earlier ones can be left over from other files."""
    messages = [line for line in error.detail.splitlines() if ": " in line]
    return str(messages[-1] if messages else error.message)
