"""Draws the README's two pictures, from the saved runs of benchmarks.speed and benchmarks.accuracy."""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ifisl_fast import Detector

from .speed import HEADLINE, medians
from .workloads import PHOTO

PRESETS = {
    "fast": {"preset": "fast"},
    "quality": {"preset": "quality"},
    "paper (VGG16)": {"backbone": "vgg16"},
}
POINTS = ("fast", "quality", "vgg16", "U2-Netp", "OpenCV spectral residual", "OpenCV fine-grained")


def gallery() -> Figure:
    """Every photo that the package has, so none is picked for its result."""
    photos = [Image.open(path).convert("RGB") for path in sorted(PHOTO.parent.glob("*.jpg"))]
    rows = {"photo": photos}
    for name, options in PRESETS.items():
        rows[name] = [Detector(**options).analyze(photo).cutout("#dfe6ee") for photo in photos]
    figure = Figure((12, 6), layout="compressed")
    grid = figure.subplots(
        len(rows), len(photos), width_ratios=[photo.width / photo.height for photo in photos]
    )
    for axes, (name, pictures) in zip(grid, rows.items(), strict=True):
        axes[0].set_ylabel(name, size=12)
        for axis, picture in zip(axes, pictures, strict=True):
            axis.imshow(np.asarray(picture))
            axis.set(xticks=[], yticks=[], frame_on=False)
    return figure


def trade_off(speed: Path, accuracy: Path, dataset: str) -> Figure:
    times, scores = (
        medians(json.loads(speed.read_text()))[HEADLINE],
        json.loads(accuracy.read_text())[dataset],
    )
    figure = Figure((7, 3.6), layout="constrained")
    axis = figure.subplots()
    for index, name in enumerate(POINTS):
        point = 1e3 * times[name]["ms"], scores[name]["max_f"]
        axis.plot(*point, "o", color="#c2410c" if index < len(PRESETS) else "#64748b")
        axis.annotate(name.replace("vgg16", "paper (VGG16)"), point, (7, -3), textcoords="offset points")
    axis.set(xscale="log", xlabel="milliseconds for 400 x 300, on two cores", ylabel="max F on half of ECSSD")
    axis.xaxis.set_major_formatter("{x:g}")
    axis.margins(0.17, 0.1)
    axis.grid(alpha=0.25)
    axis.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speed", type=Path)
    parser.add_argument("accuracy", type=Path)
    parser.add_argument("--dataset", default="ecssd-half", help="the name of the scored folder")
    options = parser.parse_args()
    folder = Path(__file__).parents[1] / "docs" / "images"
    folder.mkdir(exist_ok=True)
    gallery().savefig(folder / "gallery.jpg", dpi=110, bbox_inches="tight", pil_kwargs={"quality": 85})
    trade_off(options.speed, options.accuracy, options.dataset).savefig(folder / "trade-off.png", dpi=110)


if __name__ == "__main__":
    main()
