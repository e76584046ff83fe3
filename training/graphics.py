"""Made-up posters, covers, slides, charts, wordmarks and screenshots, which teach lettering and graphics."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ifisl_fast.export.ops import Array

from . import grounds
from .collection import Collection
from .photos import resize
from .typesetting import Colour, Fonts, Page, font_of, words
from .wear import spoiled

_UNIT = 352  # the side of a square with a page's area
_SHARES = {"poster": 46, "cover": 12, "wordmark": 11, "slide": 11, "chart": 9, "screenshot": 11}


@dataclass(frozen=True)
class Graphic:
    pixels: Array
    lettering: Array  # as `Page.lettering`
    drawn: bool | None  # whether it is a graphic, and not a photo; None if it is some of both


class Graphics:
    def __init__(self, photos: Collection, fonts: Fonts, side: int, *seed: int) -> None:
        self._photos, self._fonts, self._side, self._random = photos, fonts, side, np.random.default_rng(seed)

    def draw(self) -> Graphic:
        kind = self._random.choice(list(_SHARES), p=np.divide(list(_SHARES.values()), 100))
        make: Callable[[], Page] = getattr(self, f"_{kind}")
        page = make()
        pixels, lettering = (
            resize(x, self._side, self._side) for x in (np.asarray(page.image), page.lettering())
        )
        drawn = None if kind == "cover" else kind != "poster"
        return Graphic(spoiled(pixels, self._random) if self._chance(0.4) else pixels, lettering, drawn)

    def _chance(self, probability: float) -> bool:
        return bool(self._random.random() < probability)

    def _colour(self) -> Colour:
        return tuple(grounds.colour(self._random).astype(int).tolist())

    def _page(self, *aspects: float) -> Page:
        """Plain paper, most often white."""
        shape = np.sqrt(self._random.choice(aspects) * self._random.uniform(0.93, 1.07))
        size = round(_UNIT * shape), round(_UNIT / shape)
        paper = (min(255, int(self._random.integers(235, 290))),) * 3 if self._chance(0.5) else self._colour()
        image = Image.new("RGB", size, paper)
        if self._chance(0.15):
            ramp = Image.linear_gradient("L").rotate(90 * int(self._random.integers(4))).resize(size)
            image = Image.composite(image, Image.new("RGB", size, self._colour()), ramp)
        return Page(image, self._fonts, self._random)

    def _box(self, page: Page, least: float, most: float) -> Array:
        size = self._random.uniform(least, most, 2)
        corner = self._random.uniform(0, 1 - size)
        return np.rint(np.concatenate([corner, corner + size]) * np.tile(page.image.size, 2)).astype(int)

    def _ink(self, page: Page, box: Array) -> Colour:
        """A colour that can be read there."""
        behind = page.image.crop(tuple(box.tolist())).resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
        light = np.mean(np.array(behind))
        ink = self._colour()
        return ink if abs(np.mean(ink) - light) > 70 else (255,) * 3 if light < 150 else (20,) * 3

    def _paste(self, page: Page, box: Array, role: str = "photo") -> None:
        photo = self._photos.draw(role, self._random)
        photo = photo.resized(max(box[3] - box[1], 1), max(box[2] - box[0], 1))
        alpha = Image.fromarray(photo.mask) if role == "cutout" else None
        page.image.paste(Image.fromarray(photo.pixels), (int(box[0]), int(box[1])), alpha)

    def _title(self, page: Page, across: float, down: float, widest: float = 0.92) -> Array:
        """Placed by shares of the room that it leaves. Gives its box."""
        random, font = self._random, page.font()
        lines = page.title_text(font)
        em = max(font_of(font, 40).getlength(line) for line in lines) / 40 + 0.01
        pitch = random.uniform(1, 1.35)
        size = page.unit * np.exp(random.uniform(np.log(0.045), np.log(0.24)))
        size = min(size, widest * page.width / em, 0.6 * page.height / pitch / len(lines))
        extent = np.array([em * size, pitch * size * len(lines)])
        corner = (page.image.size - extent) * (0.04 + 0.92 * np.array([across, down]))
        box = np.concatenate([corner, corner + extent])
        if self._chance(0.22):
            band = box + size * random.uniform(0.1, 0.6) * np.array([-1, -1, 1, 1])
            band[[0, 2]] = (0, page.width) if self._chance(0.5) else band[[0, 2]]
            page.draw.rectangle(band.tolist(), (*self._colour(), min(255, int(random.integers(120, 330)))))
        ink, align = self._ink(page, box), random.choice(3, p=[0.4, 0.5, 0.1])
        style = {
            "anchor": "lmr"[align] + "m",
            "stroke_width": round(size * random.choice([0, 0, 0, 0.03, 0.06])),
        }
        rim = ink if self._chance(0.4) else tuple(255 * (np.mean(ink) < 128) for _ in range(3))
        for index, line in enumerate(lines):
            x, y = box[0] + extent[0] * align / 2, box[1] + (index + 0.5) * pitch * size
            page.line(line, x, y, font, size, ink, **style, stroke_fill=rim)
        return box

    def _titles(self, page: Page) -> Page:
        random = self._random
        if self._chance(0.35):
            box = self._box(page, 0.1, 0.45)
            page.paragraph(box, page.unit * random.uniform(0.015, 0.03), self._ink(page, box))
        down = random.beta(0.6, 0.6)
        self._title(page, random.choice([0.5, random.beta(0.5, 0.5)]), down, random.uniform(0.4, 0.95))
        if self._chance(0.3):
            self._title(page, random.random(), (down + random.uniform(0.4, 0.6)) % 1, 0.5)
        return page

    def _poster(self) -> Page:
        page = self._page(0.56, 0.67, 0.67, 0.75, 1, 1.33, 1.5, 1.78, 1.9, 2.6)
        self._paste(
            page,
            np.array([0, 0, *page.image.size]),
            self._random.choice(["photo", "photo", "portrait", "empty"]),
        )
        return self._titles(page)

    def _cover(self) -> Page:
        page = self._page(0.62, 0.67, 0.75, 1, 1.78, 1.9)
        box = self._box(page, 0.4, 0.8)
        if self._chance(0.5):  # the photo takes one side of the page
            axis = int(page.width > page.height)
            box[[axis, axis + 2]] = 0, page.image.size[axis]
        self._paste(page, box, self._random.choice(["photo", "portrait", "cutout"]))
        return self._titles(page)

    def _wordmark(self) -> Page:
        page = self._page(1, 1.33, 1.5, 1.9, 1.9, 2.5, 3.5)
        if not self._chance(0.5):
            self._title(page, 0.5, 0.5)
            return page
        side = min(0.25 * page.width, 0.8 * page.height) * self._random.uniform(0.6, 1)
        corner = np.array([0.05 * page.width, (page.height - side) / 2])
        self._paste(page, np.concatenate([corner, corner + side]).astype(int), "cutout")
        self._title(page, 0.85, 0.5, 0.62)
        return page

    def _slide(self) -> Page:
        page, random = self._page(1.33, 1.78, 1.78, 0.71), self._random
        for _ in range(random.integers(3)):
            bar, axis = self._box(page, 0.01, 0.12), random.integers(2)
            bar[[axis, axis + 2]] = 0, page.image.size[axis]
            page.draw.rectangle(bar.tolist(), self._colour())
        top = min(self._title(page, random.choice([0.03, 0.5]), 0.03)[3] + 12, 0.7 * page.height)
        body = np.array([0.07 * page.width, top, random.uniform(0.5, 0.93) * page.width, 0.93 * page.height])
        page.paragraph(
            body, page.unit * random.uniform(0.022, 0.06), self._ink(page, body), random.uniform(1.3, 2.2)
        )
        if body[2] < 0.72 * page.width:
            inset = np.array([body[2] + 8, top, 0.95 * page.width, random.uniform(0.8, 0.93) * page.height])
            self._plot(page, inset) if self._chance(0.4) else self._paste(
                page, inset.astype(int), random.choice(["photo", "cutout"])
            )
        return page

    def _plot(self, page: Page, box: Array) -> None:
        """Bars, lines, dots, a pie or linked boxes."""
        random, draw, kind = self._random, page.draw, self._random.integers(5)
        (left, top, right, bottom), ink = box, self._ink(page, box)
        xs = np.linspace(left, right, random.integers(4, 12 if kind != 1 else 40))
        if kind == 3:
            reach = min(right - left, bottom - top) / 2 * np.array([-1, -1, 1, 1])
            for start in np.sort(random.uniform(0, 330, 5)) * np.array([0, 1, 1, 1, 1]):
                draw.pieslice(
                    (np.tile((box[:2] + box[2:]) / 2, 2) + reach).tolist(), start, 360, self._colour()
                )
            return
        if kind == 4:
            nodes = random.uniform(box[:2], box[2:], (len(xs), 2))
            draw.line(nodes.ravel().tolist(), ink)
            for x, y in nodes:
                draw.rounded_rectangle([x - 22, y - 10, x + 22, y + 10], 4, self._colour(), ink)
                page.line(words(1, random), x, y, page.font(), 9, ink, anchor="mm")
            return
        draw.line([left, top, left, bottom, right, bottom], ink)
        font, grid = page.font(), self._chance(0.5)
        for y in np.linspace(top, bottom, 6):
            draw.line([left - 3, y, right if grid else left, y], (*ink, 90))
            page.line(str(random.integers(200)), left - 4, y, font, 9, ink, anchor="rm")
        for _ in range(random.integers(1, 4)):
            ys, colour = random.uniform(top, bottom, len(xs)), self._colour()
            if kind == 1:
                ys = np.interp(xs, xs[::3], ys[::3])
                draw.line(np.column_stack([xs, ys]).ravel().tolist(), colour, int(random.integers(1, 4)))
            for x, y in zip(xs[:-1], ys, strict=False):
                if kind == 0:
                    draw.rectangle([x + 2, y, x + 2 + 0.7 * (xs[1] - xs[0]), bottom], colour)
                elif kind == 2:
                    for dot in random.normal([x, y], 12, (6, 2)):
                        draw.circle(dot.tolist(), 2, colour)

    def _chart(self) -> Page:
        page = self._page(1.25, 1.33, 1.5, 1.78, 2.2, 0.75)
        top = min(self._title(page, 0.5, 0, 0.6)[3], 0.4 * page.height) if self._chance(0.4) else 0
        self._plot(page, np.array([0.1 * page.width, top + 20, 0.95 * page.width, 0.88 * page.height]))
        return page

    def _screenshot(self) -> Page:
        page = self._page(0.46, 0.56, 1.33, 1.6, 1.78, 1.78)
        self._panel(page, np.array([0, 0, *page.image.size]), int(self._random.integers(1, 5)))
        if self._chance(0.3):
            self._title(page, self._random.random(), self._random.uniform(0.1, 0.4), 0.6)
        return page

    def _panel(self, page: Page, box: Array, depth: int) -> None:
        random, size = self._random, box[2:] - box[:2]
        if self._chance(0.35):
            fill = self._colour() if self._chance(0.3) else (int(random.integers(215, 256)),) * 3
            page.draw.rectangle(box.tolist(), fill, (190,) * 3 if self._chance(0.5) else None)
        if size.min() < 12:
            return
        if depth:
            axis = int(size[1] * random.uniform(0.5, 3) > size[0])
            first, second = box.copy(), box.copy()
            first[axis + 2] = second[axis] = box[axis] + size[axis] * random.choice(
                [0.08, 0.2, 0.3, 0.5, 0.7]
            )
            self._panel(page, first, depth - 1)
            self._panel(page, second, depth - 1)
        elif size.prod() < 0.2 * page.unit**2 and self._chance(0.25):
            self._paste(page, box + np.array([4, 4, -4, -4]), random.choice(["photo", "portrait", "cutout"]))
        elif self._chance(0.85):
            inside = box + np.array([4, 3, -4, 0])
            page.paragraph(inside, random.uniform(4, 10), self._ink(page, box), random.uniform(1.3, 2.4))
