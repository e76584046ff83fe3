"""From a decoder's pixels and metadata to the picture that a viewer shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import checked_samples
from .hdr import hdr_to_srgb
from .metadata import Info, exif_of, orientation_of, resolution_of
from .picture import Picture, upright
from .profiles import embedded_profile, hdr_of, profile_of
from .tags import Directory


def interpreted(
    pixels: NDArray[Any],
    info: Info,
    *,
    tags: Directory | None = None,
    cmyk: bool = False,
    turned: bool = False,
    size: tuple[int, int] | None = None,
) -> Picture:
    """Upright, with a profile for any colours but sRGB's. CMYK and HDR become sRGB.

    `tags` are a TIFF's, in place of EXIF. `turned` says that the decoder has applied the orientation.
    `size` is the stored one, if the decoder shrank the pixels.
    """
    pixels, tags = checked_samples(pixels), tags or exif_of(info)
    icc = None
    if hdr := hdr_of(info):
        pixels = hdr_to_srgb(pixels, *hdr)
    elif cmyk:
        from .colour import to_srgb

        pixels = to_srgb(pixels, profile_of(info, tags, b"CMYK"), cmyk=True)
    else:
        if pixels.shape[2] > 2 and embedded_profile(info, b"GRAY") and not np.ptp(pixels[..., :3], 2).any():
            pixels = pixels[..., 2:]  # some decoders give grey as RGB
        icc = profile_of(info, tags, b"GRAY" if pixels.shape[2] < 3 else b"RGB ")
    size, dpi = size or (pixels.shape[1], pixels.shape[0]), resolution_of(info, tags)
    orientation = 1 if turned else orientation_of(info, tags)
    if 5 <= orientation <= 8:
        size, dpi = size[::-1], dpi and dpi[::-1]
    return Picture(upright(pixels, orientation), size, icc=icc, dpi=dpi)
