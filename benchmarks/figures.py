"""Draws the README's two pictures; the second is from the saved runs of benchmarks.speed and .accuracy."""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from skimage.data import stereo_motorcycle
from sklearn.datasets import load_sample_image

from ifisl_fast import Detector

from .peers import ISNet, U2Net
from .speed import HEADLINE, medians
from .variants import read_rgb
from .workloads import PHOTO

OURS = "fast", "quality", "studio", "vgg16"
POINTS = (*OURS, "U2-Netp", "U2-Net", "OpenCV spectral residual", "OpenCV fine-grained")
PRODUCTS = "coffee", "gamepad"
GROUND = 38, 70, 110


def gallery(u2net: Path, isnet: Path) -> Figure:
    """Every photo that the package has, so none is picked for its result; and spokes and a plant."""
    paths = sorted(PHOTO.parent.glob("*.jpg"), key=lambda path: (path.stem not in PRODUCTS, path))
    photos = [stereo_motorcycle()[0], *map(read_rgb, paths), load_sample_image("flower.jpg")]
    studio, peers = Detector("studio"), {"U2-Net": U2Net(u2net, 2), "IS-Net": ISNet(isnet, 2)}
    rows = {
        "photo": photos,
        "studio": [studio.analyze(photo).cutout(GROUND) for photo in photos],
    }
    for name, peer in peers.items():
        rows[name] = [np.uint8(GROUND + peer(x)[..., None] / 255 * np.subtract(x, GROUND)) for x in photos]
    figure = Figure((16, 5.8), layout="compressed")
    grid = figure.subplots(len(rows), len(photos), width_ratios=[x.shape[1] / x.shape[0] for x in photos])
    for axes, (name, pictures) in zip(grid, rows.items(), strict=True):
        axes[0].set_ylabel(name, size=14)
        for axis, picture in zip(axes, pictures, strict=True):
            axis.imshow(picture)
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
        axis.plot(*point, "o", color="#c2410c" if index < len(OURS) else "#64748b")
        label, lift = name.replace("vgg16", "paper (VGG16)"), 8 if name in ("studio", "U2-Net") else -16
        axis.annotate(label, point, (0, lift), textcoords="offset points", ha="center")
    axis.set(xscale="log", xlabel="milliseconds for 400 x 300, on two cores", ylabel="max F on half of ECSSD")
    axis.xaxis.set_major_formatter("{x:g}")
    axis.margins(0.2, 0.15)
    axis.grid(alpha=0.25)
    axis.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, nargs=2, metavar=("U2NET", "ISNET"), help="the peers' files")
    parser.add_argument("--trade-off", type=Path, nargs=2, metavar=("SPEED", "ACCURACY"), help="saved runs")
    parser.add_argument("--dataset", default="ecssd-half", help="the name of the scored folder")
    options = parser.parse_args()
    folder = Path(__file__).parents[1] / "docs" / "images"
    folder.mkdir(exist_ok=True)
    if options.gallery:
        gallery(*options.gallery).savefig(
            folder / "gallery.jpg", dpi=140, bbox_inches="tight", pil_kwargs={"quality": 85}
        )
    if options.trade_off:
        trade_off(*options.trade_off, options.dataset).savefig(folder / "trade-off.png", dpi=110)


if __name__ == "__main__":
    main()
