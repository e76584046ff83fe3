"""From a JPEG to a 200 px JPEG beside libvips, and a photo that is stored turned beside an upright one."""

import argparse
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from PIL import Image, ImageOps

from ifisl_fast import Crop, Cutout, Detector, Map, render
from ifisl_fast.images.finding import find_images

from .tables import milliseconds, print_table
from .workloads import PHOTO, in_rotation

SIZES = {"0.1 MP": (400, 300), "2 MP": (1600, 1200), "12 MP": (4000, 3000)}
SIDE, QUALITY = 200, 75  # At one quality, both encoders choose the same tables and subsampling.
THUMBNAIL = Crop(size=(SIDE, SIDE))


def jpeg_of(photo: Image.Image, *, turned: bool = False) -> bytes:
    (exif := Image.Exif())[274] = 6 if turned else 1
    stored = photo.transpose(Image.Transpose.ROTATE_90) if turned else photo
    stored.save(file := BytesIO(), "jpeg", quality=90, exif=exif)
    return file.getvalue()


def by_libvips(file: bytes, crop: str) -> bytes:
    return pyvips.Image.thumbnail_buffer(file, SIDE, height=SIDE, crop=crop).jpegsave_buffer(
        Q=QUALITY, keep="none"
    )


def on_each(call: Callable[[Any], object], inputs: list[Any]) -> Callable[[], object]:
    return lambda: list(map(call, inputs))


def beside_libvips(detector: Detector, photos: list[Image.Image], rounds: int) -> None:
    ways = {
        "`render`": lambda file: render(detector, file, THUMBNAIL, "jpeg", quality=QUALITY),
        "libvips, `attention`": partial(by_libvips, crop="attention"),
        "libvips, `centre`": partial(by_libvips, crop="centre"),
    }
    rows = []
    for name, size in SIZES.items():
        files = [jpeg_of(ImageOps.fit(photo, size)) for photo in photos]
        seconds = [*in_rotation({way: on_each(call, files) for way, call in ways.items()}, rounds).values()]
        times = (milliseconds(each / len(files)) for each in seconds)
        rows.append([name, *times, f"{seconds[0] / seconds[1]:.2f}"])
    print_table("A thumbnail, ms", ["", *ways, "ours / `attention`, target <= 1"], rows)


def turned_beside_upright(detector: Detector, photo: Image.Image, rounds: int) -> None:
    photo = ImageOps.fit(photo, SIZES["12 MP"][::-1])
    files, pixels = [jpeg_of(photo), jpeg_of(photo, turned=True)], np.asarray(photo)
    arrays = [pixels, np.rot90(np.rot90(pixels).copy(), -1)]
    ways = {
        "file to a map": (files, partial(render, detector, task=Map())),
        "file to a cut-out": (files, partial(render, detector, task=Cutout("white"), format="jpeg")),
        "file to a crop": (files, partial(render, detector, task=Crop())),
        "file to a thumbnail": (files, partial(render, detector, task=THUMBNAIL)),
        "array to a map": (arrays, detector.detect),
        "array to a cut-out": (arrays, lambda array: detector.analyze(array).cutout()),
    }
    rows = []
    for way, (pair, call) in ways.items():
        calls = {"upright": partial(call, pair[0]), "turned": partial(call, pair[1])}
        upright, turned = in_rotation(calls, rounds).values()
        rows.append([way, milliseconds(upright), milliseconds(turned), f"{turned / upright:.2f}"])
    print_table("12 MP, ms", ["", "upright", "turned", "ratio, target <= 1.3"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="?", default=PHOTO.parent, help="default: the package's")
    parser.add_argument("--count", type=int, default=6, help="of the folder's photos")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--threads", type=int, default=2, help="libvips reads VIPS_CONCURRENCY")
    options = parser.parse_args()
    files = list(find_images(options.photos))
    spread = files[:: max(1, len(files) // options.count)][: options.count]
    photos, detector = [Image.open(file).convert("RGB") for file in spread], Detector(threads=options.threads)
    pyvips.cache_set_max(0)  # or it would time a look-up
    beside_libvips(detector, photos, options.rounds)
    turned_beside_upright(detector, photos[0], options.rounds)


if __name__ == "__main__":
    main()
