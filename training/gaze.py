"""Where viewers looked in OSIE's photos (Xu et al., 2014). The even-numbered ones are held out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ifisl_fast.export.ops import Array

from .photos import resize
from .readers import read_rgb


def read_fixations(folder: Path, *, held_out: bool) -> Iterator[tuple[Path, Array]]:
    """Each photo of one half, with its fixations [N, 2] as x and y in pixels."""
    for record in loadmat(folder / "fixations.mat", simplify_cells=True)["fixations"]:
        file = folder / "images" / record["img"]
        if (int(file.stem) % 2 == 0) == held_out:
            axes = [np.hstack([viewer[key] for viewer in record["subjects"]]) for key in ("fix_x", "fix_y")]
            yield file, np.column_stack(axes) - 1


def gaze_views(folder: Path, side: int, count: int) -> Iterator[tuple[Array, Array]]:
    """`count` views of each photo, some mirrored or cropped, with each cell's share of the gaze."""
    random = np.random.default_rng(0)
    for file, fixations in read_fixations(folder, held_out=False):
        pixels = resize(whole := read_rgb(file), 2 * side, 2 * side)
        places = fixations / whole.shape[1::-1] * 2 * side
        for view in range(count):
            size = np.rint(random.uniform(1.6 if view > 1 else 2, 2, 2) * side).astype(int)
            (left, top), (right, bottom) = (corner := random.integers(2 * side - size + 1)), corner + size
            counts = np.histogram2d(places[:, 1], places[:, 0], side // 16, [(top, bottom), (left, right)])[0]
            seen, flip = resize(pixels[top:bottom, left:right], side, side), np.s_[:, :: 1 - view % 2 * 2]
            yield seen[flip].copy(), (counts / counts.sum())[flip].astype(np.float32)
