"""What square crops do to titles and graphics, on fonts and layouts that the models did not learn from."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ifisl_fast import Box, Detector
from ifisl_fast.images.finding import find_images
from reference.resampling import Array
from training.typesetting import Fonts, find_fonts

from .crops import centred
from .sheets import save_sheet, side_by_side
from .tables import print_table
from .variants import open_detector, read_rgb

type Case = tuple[Array, Array]  # a picture, and whether each pixel is ink

TITLES = [
    *("The Long Way Home", "Summer Sale", "Night Market", "A Field Guide", "OPEN DAY", "Quarterly Results"),
    *("Tides", "North & South", "Live in Concert", "Issue No. 12", "How Bread Rises", "Wild Places"),
    *("GRAND FINAL", "Recipes for Two", "Northwind", "acme labs"),
]
SLICED, WHOLE = (0.03, 0.97), 0.99


class Maker:
    def __init__(self, fonts: Fonts) -> None:
        self._fonts, self._random = fonts, np.random.default_rng(0)

    def _write(self, page: Image.Image, middle: tuple[float, float], width: float, colour: str) -> Array:
        """A title that is `width` of the page wide, unless that makes it too tall. Gives its ink."""
        random = self._random
        family = self._fonts[random.integers(len(self._fonts))]
        text, file = str(random.choice(TITLES)), family[random.integers(len(family))]
        text = text.replace(" ", "\n", 1) if random.random() < 0.4 else text
        ink = Image.new("L", page.size)
        draw = ImageDraw.Draw(ink)
        left, top, right, bottom = draw.textbbox((0, 0), text, ImageFont.truetype(file, 100))
        size = 100 * min(width * page.width / (right - left), 0.2 * page.height / (bottom - top))
        draw.text(np.multiply(middle, page.size).tolist(), text, 255, ImageFont.truetype(file, size), "mm")
        page.paste(colour, mask=ink)
        return np.asarray(ink) > 127

    def poster(self, photo: Array) -> Case:
        """Upright, or wide with a title that a square can hold."""
        random, upright = self._random, self._random.random() < 0.65
        page = ImageOps.fit(Image.fromarray(photo), (600, 900) if upright else (960, 540))
        if upright:
            middle, width = (0.5, random.choice([0.12, 0.2, 0.3, 0.7, 0.8, 0.88])), random.uniform(0.5, 0.9)
        else:
            middle, width = (
                (random.choice([0.25, 0.5, 0.75]), random.uniform(0.15, 0.85)),
                random.uniform(0.25, 0.45),
            )
        x, y = np.multiply(middle, page.size).astype(int)
        light = np.asarray(page)[y - 30 : y + 30, x - 120 : x + 120].mean() > 140
        ink = self._write(
            page, middle, width, str(random.choice(["black", "navy"] if light else ["white", "gold"]))
        )
        return np.asarray(page), ink

    def wordmark(self) -> Case:
        paper, colour = (("white", "crimson"), ("black", "white"), ("teal", "ivory"))[
            self._random.integers(3)
        ]
        page = Image.new("RGB", (900, int(self._random.integers(260, 520))), paper)
        self._write(page, (0.55, 0.5), self._random.uniform(0.5, 0.7), colour)
        ImageDraw.Draw(page).regular_polygon((90, page.height // 2, 45), 6, fill=colour)
        return with_ink(np.asarray(page))

    def slide(self) -> Case:
        page = Image.new("RGB", (960, 540), str(self._random.choice(["white", "whitesmoke", "lightyellow"])))
        self._write(page, (0.4, 0.15), 0.6, "midnightblue")
        for row in range(self._random.integers(2, 6)):
            line = "- " + ", ".join(self._random.choice(TITLES, self._random.integers(2, 5)))
            ImageDraw.Draw(page).text((70, 190 + 60 * row), line, "black", font_size=26)
        return with_ink(np.asarray(page))

    def chart(self) -> Case:
        figure = Figure((8, self._random.uniform(3.5, 6)))
        axes, values = figure.subplots(), self._random.random(self._random.integers(4, 30))
        (axes.bar, axes.plot, axes.scatter)[self._random.integers(3)](range(len(values)), values)
        axes.set_title(self._random.choice(TITLES))
        (canvas := FigureCanvasAgg(figure)).draw()
        return with_ink(np.asarray(canvas.buffer_rgba())[..., :3].copy())


def with_ink(page: Array) -> Case:
    return page, np.abs(page - np.median(page[0], axis=0)).max(2) > 24


def held(ink: Array, crop: Box) -> float:
    x, y, width, height = crop
    return ink[max(y, 0) : y + height, max(x, 0) : x + width].sum() / ink.sum()


def is_padded(crop: Box, size: tuple[int, int]) -> bool:
    return crop.width > size[0] or crop.height > size[1]


def _pictures(folder: Path, most: int) -> Iterator[Array]:
    files = sorted(find_images(folder))
    return map(read_rgb, files[:: -(-len(files) // most)])


def _shown(image: Array, crop: Box) -> Image.Image:
    whole = Image.fromarray(image)
    return side_by_side([whole, whole.crop((crop.x, crop.y, crop.x + crop.width, crop.y + crop.height))], "")


def measure(detector: Detector, options: argparse.Namespace) -> tuple[list[str], list[Image.Image]]:
    """The table's row, and the cases that went wrong."""
    maker, wrong = Maker(find_fonts(options.fonts, held_out=True)), []
    photos, sliced, centrally, padded, whole = list(_pictures(options.photos, options.count)), [], [], [], {}
    for photo in photos:
        image, ink = maker.poster(photo)
        crop = (location := detector.locate(image)).crop_box(1)
        sliced.append(SLICED[0] < held(ink, crop) < SLICED[1])
        centrally.append(SLICED[0] < held(ink, centred(location.size, crop)) < SLICED[1])
        wrong += [_shown(image, crop)] * int(sliced[-1])
        crop = (location := detector.locate(photo)).crop_box(1, pad="auto")
        padded.append(is_padded(crop, location.size))
        wrong += [_shown(photo, crop)] * padded[-1]
    graphics = {
        "graphics": [make() for make in (maker.wordmark, maker.slide, maker.chart) * (options.count // 6)]
    }
    graphics["screenshots"] = (
        [*map(with_ink, _pictures(options.screenshots, options.count))] if options.screenshots else []
    )
    for kind, cases in graphics.items():
        crops = [detector.locate(image).crop_box(1, pad="auto") for image, _ in cases]
        whole[kind] = [held(ink, crop) > WHOLE for (_, ink), crop in zip(cases, crops, strict=True)]
        wrong += [
            _shown(case[0], crop) for case, crop, ok in zip(cases, crops, whole[kind], strict=True) if not ok
        ]
    columns = sliced, centrally, *whole.values(), padded
    return [f"{np.mean(each):.1%} of {len(each)}" if each else "" for each in columns], wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photos", type=Path, help="a folder of photos without titles")
    add("fonts", type=Path, help="a folder of fonts; the quarter that training leaves out is used")
    add("--screenshots", type=Path, help="a folder of real ones")
    add("--models", nargs="+", default=["fast", "quality"], help="names as for export, or model files")
    add("--count", type=int, default=300, help="the most photos to take")
    add("--sheets", type=Path, help="a folder for contact sheets of what went wrong")
    options, rows = parser.parse_args(), []
    for model in options.models:
        row, wrong = measure(open_detector(model), options)
        rows.append([Path(model).stem, *row])
        if options.sheets and wrong:
            save_sheet(wrong[:32], options.sheets / f"lettering-{Path(model).stem}.png")
    header = ["titles sliced", "by a centre crop", "graphics whole", "screenshots whole", "photos padded"]
    print_table("Square crops", ["", *header], rows)


if __name__ == "__main__":
    main()
