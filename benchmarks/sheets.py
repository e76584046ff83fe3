"""Contact sheets, since a mean score hides what the failures look like."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from reference.resampling import Array

CELL, PAIRS = 200, 4


def pair(image: Array, saliency: Array, caption: str) -> Image.Image:
    """The photo, and its cut-out on magenta. `saliency` is uint8."""
    photo = Image.fromarray(image)
    cutout = Image.composite(photo, Image.new("RGB", photo.size, "magenta"), Image.fromarray(saliency))
    tile = Image.fromarray(
        np.hstack([ImageOps.pad(each, (CELL, CELL), color="grey") for each in (photo, cutout)])
    )
    ImageDraw.Draw(tile).text((3, 2), caption, "white", stroke_width=2, stroke_fill="black")
    return tile


def save_sheet(tiles: Sequence[Image.Image], path: Path) -> None:
    sheet = Image.new("RGB", (2 * CELL * PAIRS, CELL * -(-len(tiles) // PAIRS)))
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (index % PAIRS * 2 * CELL, index // PAIRS * CELL))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)
