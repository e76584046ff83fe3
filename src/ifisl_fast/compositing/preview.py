"""What a notebook shows of a result."""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from ..images.picture import Picture, Pixels, full_scale
from .cutout import laid_over

MARK = "#00e090"
_SIDE, _GAP = 512, 8


def shown_shape(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (max(1, round(side * _SIDE / max(size))) for side in size)
    return height, width


def sampled(pixels: Pixels, height: int, width: int) -> Pixels:
    """The nearest pixels, which costs nothing on a huge image and suits labels too."""
    rows = ((np.arange(height) + 0.5) * (pixels.shape[0] / height)).astype(np.intp)
    columns = ((np.arange(width) + 0.5) * (pixels.shape[1] / width)).astype(np.intp)
    return np.asarray(pixels[rows[:, None], columns])


def shown(picture: Picture, height: int, width: int) -> Pixels:
    """The picture at this size, as RGB in 0..1 on white."""
    small = Picture.of(sampled(picture.pixels, height, width), icc=picture.icc).in_srgb()
    colour = laid_over(small, "white")
    return np.asarray(colour[..., :: -1 if picture.bgr else 1] / full_scale(colour.dtype))


def on_chequers(photo: Pixels, saliency: Pixels) -> Pixels:
    """All in 0..1."""
    y, x = np.indices(saliency.shape) // max(1, max(saliency.shape) // 32)
    chequers = np.where((x + y) % 2, 0.8, 1.0)[..., None]
    return np.asarray(chequers + (photo - chequers) * saliency[..., None])


def preview_png(
    picture: Picture,
    levels: Pixels,
    boxes: Iterable[Sequence[int]],
    focus: Sequence[float],
    confidence: float,
) -> bytes:
    """The image with its boxes and focus, the map and the cut-out, side by side."""
    height, width = shown_shape(picture.size)
    photo, saliency = shown(picture, height, width), sampled(levels, height, width) / 255
    gap = np.ones((height, _GAP, 3))
    row = np.hstack([photo, gap, np.dstack([saliency] * 3), gap, on_chequers(photo, saliency)])
    image = Image.fromarray(np.rint(255 * row).astype(np.uint8))
    draw, scale = ImageDraw.Draw(image), _SIDE / max(picture.size)
    for x, y, across, down in boxes:
        draw.rectangle([scale * edge for edge in (x, y, x + across, y + down)], outline=MARK, width=2)
    draw.circle([scale * coordinate for coordinate in focus], 5, MARK, "black")
    draw.text(
        (6, 4), f"confidence {confidence:.2f}", "white", font_size=16, stroke_width=2, stroke_fill="black"
    )
    image.save(content := BytesIO(), "png", compress_level=1)
    return content.getvalue()
