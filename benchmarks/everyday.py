"""Accuracy on users' work: portraits, products, framings, mattes and fringes; and sheets of the worst."""

import argparse
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, binary_fill_holes
from skimage.morphology import convex_hull_image

from ifisl_fast import Detector
from ifisl_fast._core import default_threads
from ifisl_fast.evaluation import pairs, read_map
from reference.resampling import Array
from training.sources import read_sources

from .cases import FRAMINGS, GREEN, Case, products, products_with_layers
from .mattes import band_error, whole_error
from .peers import U2Net, with_matting
from .sheets import pair, save_sheet
from .tables import print_table
from .things import THINGS, white_on_white
from .variants import read_rgb

WORST = 20


@dataclass(frozen=True)
class Cutter:
    map: Callable[[Array], Array]  # uint8
    on_white: Callable[[Array], Array]

    @classmethod
    def ours(cls, detector: Detector) -> Cutter:
        return cls(
            lambda x: detector.detect(x, dtype=np.uint8), lambda x: detector.analyze(x).cutout("white")
        )

    @classmethod
    def peer(cls, network: Callable[[Array], Array]) -> Cutter:
        return cls(network, lambda image: 255 - network(image)[..., None] / 255 * (255 - image))


# A score takes the cutter, its map and the case.
def iou(_: Cutter, saliency: Array, case: Case) -> float:
    found, truth = saliency >= 128, case[1] >= 0.5
    return (found & truth).sum() / max(1, (found | truth).sum())


def matte_error(_: Cutter, saliency: Array, case: Case) -> float:
    return whole_error(saliency / 255, case[1])


def edge_error(_: Cutter, saliency: Array, case: Case) -> float:
    return band_error(saliency / 255, case[1])


def gaps_kept(_: Cutter, saliency: Array, case: Case) -> float:
    """The mean alpha of the ground inside the object's convex hull, from 2 pixels off the object."""
    return (
        saliency[convex_hull_image(case[1] > 0.5) & ~binary_dilation(case[1] > 0, iterations=2)].mean() / 255
    )


def shadow_kept(_: Cutter, saliency: Array, case: Case) -> float:
    """The same, from 2 to 10 pixels below the object, which is where its shadow falls."""
    below = np.roll(binary_fill_holes(case[1] > 0.5), 10, axis=0) & ~binary_dilation(
        binary_fill_holes(case[1] > 0), iterations=2
    )
    return saliency[below].sum() / max(1, below.sum()) / 255


def object_kept(_: Cutter, saliency: Array, case: Case) -> float:
    return saliency[binary_erosion(case[1] == 1, iterations=2)].mean() / 255


def fringe(cutter: Cutter, _: Array, case: Case) -> float:
    """On white, the share of the pixels within 2 of the outline that are 30 levels greener than the truth."""
    image, layer = case
    alpha = layer[..., 3:] / 255
    inside = alpha[..., 0] >= 0.5
    near = binary_dilation(inside, iterations=2) & binary_dilation(~inside, iterations=2)
    wanted = 255 - alpha * (255 - layer[..., :3])
    red, green, blue = (cutter.on_white(image) - wanted)[near].T
    return np.mean(green - (red + blue) / 2 > 30)


Score = Callable[[Cutter, Array, Case], float]
Measure = tuple[Callable[[], Iterable[Case]], dict[str, Score]]


def read_cases(dataset: Path, step: int = 1, first: int = 0) -> Iterator[Case]:
    for image, mask in pairs(dataset)[first::step]:
        yield read_rgb(image), read_map(mask) / 255


def measures(options: argparse.Namespace) -> Iterator[Measure]:
    if options.portraits:
        yield lambda: read_cases(options.portraits), {"portraits, IoU": iou}
    if options.sources:
        sources = [source for source in read_sources().values() if source.role == "cutout"]
        files = [f for source in sources for f in source.files(options.sources / source.name, held_out=True)][
            ::4
        ]
        yield lambda: products(files), {"products, IoU": iou, "their shadows, kept": shadow_kept}
        yield lambda: products_with_layers(files[::2], GREEN), {"fringe": fringe}
    for name, draw in THINGS.items() if options.drawn else ():
        yield lambda draw=draw: products([draw(seed) for seed in range(20)]), {f"{name}, kept": gaps_kept}
    if options.drawn:
        yield lambda: map(white_on_white, range(20)), {"a white product on white, kept": object_kept}
    if options.cutouts:
        photographed = sorted(file for folder in options.cutouts for file in folder.rglob("*.png"))
        yield lambda: products(photographed), {"photographed products, IoU": iou}
    for name, change in FRAMINGS.items() if options.framing else ():
        yield lambda change=change: map(change, read_cases(options.framing, 3)), {f"photos {name}, IoU": iou}
    if options.mattes:
        yield (
            lambda: read_cases(options.mattes, 2, 1),
            {"matte error": matte_error, "at the edge": edge_error},
        )


def measure(cutter: Cutter, cases: Iterable[Case], scores: dict[str, Score], sheet: Path | None) -> Array:
    """The mean of each score. The sheet shows the worst cases by the first."""
    values, tiles = [], []
    for case in cases:
        saliency = cutter.map(case[0])
        values.append([score(cutter, saliency, case) for score in scores.values()])
        tiles += [pair(case[0], saliency, f"{values[-1][0]:.3f}")] if sheet else []
    if sheet:
        order = np.argsort(
            np.array(values)[:, 0] * (1 if next(iter(scores.values())) in (iou, object_kept) else -1)
        )
        save_sheet([tiles[index] for index in order[:WORST]], sheet)
    return np.mean(values, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--portraits", type=Path, help="a dataset of portraits")
    add("--sources", type=Path, help="the training sets, whose held-out cut-outs are the products")
    add("--cutouts", type=Path, nargs="+", help="folders of transparent PNG photos, for more products")
    add("--framing", type=Path, help="a dataset; every third photo is framed, shrunk and blurred")
    add(
        "--mattes",
        type=Path,
        help="a dataset whose masks are true alphas; the half that `studio` did not train on",
    )
    add("--drawn", action="store_true", help="rings, frames, letters and white products")
    add("--models", nargs="*", default=["fast", "quality", "studio"], help="presets, or model files")
    add("--peers", nargs="*", type=Path, default=[], help="rembg's u2netp.onnx and u2net.onnx")
    add("--matting", type=Path, help="rembg's u2net.onnx, to score with rembg's matting")
    add("--sheets", type=Path, help="a folder for contact sheets of the worst cases")
    options = parser.parse_args()

    cutters = {
        Path(m).stem: Cutter.ours(Detector(model=m) if Path(m).suffix else Detector(m))
        for m in options.models
    }
    cutters |= {file.stem: Cutter.peer(U2Net(file, default_threads())) for file in options.peers}
    if options.matting:
        cutters["with matting"] = Cutter.peer(with_matting(U2Net(options.matting, default_threads())))

    def rows() -> Iterator[list[str]]:
        for cases, scores in measures(options):
            title = re.sub(r"\W+", "-", next(iter(scores)).removesuffix(", IoU"))
            means = [
                measure(cutter, cases(), scores, options.sheets and options.sheets / f"{title}-{name}.png")
                for name, cutter in cutters.items()
            ]
            for label, row in zip(scores, np.transpose(means), strict=True):
                yield [label, *(f"{value:.{3 if value <= 1 else 0}f}" for value in row)]

    print_table("Users' work", ["", *cutters], rows())


if __name__ == "__main__":
    main()
