"""Draws a sheet of listings, the least confident first: each photo, and its cut-out with a shadow."""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image

from ifisl_fast import Cutout, Detector, render
from ifisl_fast.images.finding import find_images

from .sheets import save_sheet, side_by_side

CELL = 240


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of photos")
    parser.add_argument("--sheet", type=Path, default=Path("build/listings.png"))
    parser.add_argument("--preset", default="studio")
    parser.add_argument("--count", type=int, default=12, help="photos from each folder, evenly spread")
    options = parser.parse_args()
    detector, tiles = Detector(options.preset), []
    for folder in options.folders:
        files = list(find_images(folder))
        for file in files[:: max(1, len(files) // options.count)][: options.count]:
            result = detector.analyze(file)
            listing = render(detector, result, Cutout("white", (2 * CELL, 2 * CELL), shadow=True))
            pictures = [Image.open(file).convert("RGB"), Image.open(BytesIO(listing.content))]
            caption = f"{file.stem} {result.confidence:.2f}"
            tiles.append((result.confidence, side_by_side(pictures, caption, CELL)))
    save_sheet([tile for _, tile in sorted(tiles, key=lambda pair: pair[0])], options.sheet)
    print(options.sheet)


if __name__ == "__main__":
    main()
