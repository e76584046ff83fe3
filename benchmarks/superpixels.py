"""The quality of our SLIC, scikit-image's and OpenCV's, at equal settings."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_dilation
from skimage.segmentation import find_boundaries, slic

from ifisl_fast import _core
from ifisl_fast._core import internals
from reference.resampling import Array

from .peers import opencv_slic
from .tables import print_table
from .variants import labelled

PAPER = _core.Parameters("ifisl")
COUNT, COMPACTNESS, ITERATIONS = (
    int(PAPER.get(name)) for name in ("superpixels", "compactness", "slic_iterations")
)

# From RGB, of a width that is a multiple of 16.
SLICS: dict[str, Callable[[Array], Array]] = {
    "ifisl_fast": lambda image: internals.WorkingImage(image).superpixels(PAPER).labels,
    "scikit-image": lambda image: slic(image, COUNT, COMPACTNESS, ITERATIONS, start_label=0),
    "OpenCV": lambda image: opencv_slic(image, COUNT, COMPACTNESS, ITERATIONS),
}


def quality(labels: Array, mask: Array) -> tuple[float, float, float]:
    """The count; the share of pixels wrong under the best labelling; the outline's share within 2 pixels."""
    sizes, inside = np.bincount(labels.ravel()), np.bincount(labels.ravel(), mask.ravel())
    near = binary_dilation(find_boundaries(labels), iterations=2)
    outline = find_boundaries(mask)
    return (
        np.count_nonzero(sizes),
        np.minimum(inside, sizes - inside).sum() / mask.size,
        (near & outline).sum() / max(outline.sum(), 1),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    measured: dict[str, list[tuple[float, float, float]]] = {name: [] for name in SLICS}
    for image, mask in labelled(parser.parse_args().dataset, 2):
        width = image.shape[1] // 16 * 16
        for name, segment in SLICS.items():
            measured[name].append(quality(segment(np.ascontiguousarray(image[:, :width])), mask[:, :width]))
    means = {name: np.mean(values, axis=0) for name, values in measured.items()}
    rows = [
        [name, f"{count:.0f}", f"{error:.2%}", f"{recall:.3f}"]
        for name, (count, error, recall) in means.items()
    ]
    print_table("SLIC", ["", "superpixels", "least error", "boundary recall"], rows)


if __name__ == "__main__":
    main()
