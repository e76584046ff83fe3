"""Contact sheets, since a mean score hides what the failures look like."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from reference.resampling import Array

CELL, PAIRS = 200, 4


def pair(image: Array, saliency: Array, caption: str) -> Image.Image:
    """The photo, and its cut-out on magenta. `saliency` is uint8."""
    return side_by_side([Image.fromarray(image), laid_on(np.dstack([image, saliency]), "magenta")], caption)


def laid_on(cutout: Array, colour: str) -> Image.Image:
    layer = Image.fromarray(cutout)
    return Image.alpha_composite(Image.new("RGBA", layer.size, colour), layer).convert("RGB")


def side_by_side(pictures: Sequence[Image.Image], caption: str, cell: int = CELL) -> Image.Image:
    tile = Image.fromarray(np.hstack([ImageOps.pad(each, (cell, cell), color="grey") for each in pictures]))
    ImageDraw.Draw(tile).text((3, 2), caption, "white", stroke_width=2, stroke_fill="black")
    return tile


def save_sheet(tiles: Sequence[Image.Image], path: Path, columns: int = PAIRS) -> None:
    width, height = tiles[0].size
    sheet = Image.new("RGB", (width * columns, height * -(-len(tiles) // columns)))
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (index % columns * width, index // columns * height))
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)
