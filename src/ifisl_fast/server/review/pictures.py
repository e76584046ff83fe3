"""Pictures of a size and a form that a browser can show."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...images import Picture, load, vips
from ...images.encoding import encode
from ...images.picture import has_transparency
from ...images.resizing import resized

SCREEN_SIDE = 1024
_THUMBNAIL_SIDE = 320


def for_screen(file: Path, max_pixels: int, longest: int | None = SCREEN_SIDE) -> Picture:
    """In 8-bit sRGB, with no side over `longest`. `size` stays the file's, so hints need no scaling."""
    picture = load(file, max_pixels=max_pixels, shrink_to=longest)
    height, width = picture.pixels.shape[:2]
    if longest and (scale := longest / max(width, height)) < 1:
        step = max(1, int(1 / scale) // 3)  # three samples a pixel are enough, and far quicker than all
        thinned = replace(picture, pixels=picture.pixels[::step, ::step])
        size = max(1, round(width * scale)), max(1, round(height * scale))
        picture = replace(resized(thinned, size), size=picture.size)
    picture = picture.in_srgb()
    return replace(picture, pixels=vips.converted(picture.pixels, np.uint8))


def as_file(picture: Picture) -> tuple[bytes, str]:
    """With its media type."""
    format = "png" if has_transparency(picture.pixels) else "jpeg"
    return encode([picture], format), f"image/{format}"


def thumbnail(file: Path, max_pixels: int) -> tuple[bytes, str]:
    return as_file(for_screen(file, max_pixels, _THUMBNAIL_SIDE))
