"""Made-up text in the fonts of a folder, drawn on a page that notes where its large lettering is."""

import string
import zlib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ifisl_fast.export.ops import Array

from .grounds import Random

type Colour = tuple[int, ...]
type Fonts = list[list[Path]]  # by family

PROMINENT = 0.045  # the least size of a title's font, as a share of the side of a square with the page's area
UNSURE = 128  # the label of lettering that is a little smaller
_HELD_OUT = 0.25  # the share of the families that is kept for the benchmarks


@lru_cache(maxsize=512)
def font_of(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def _writes(file: Path, letter: str) -> bool:
    return bytes(font_of(file, 20).getmask(letter)) != bytes(font_of(file, 20).getmask("\uffff"))


def find_fonts(folder: Path, *, held_out: bool = False) -> Fonts:
    """The families to train on, or else those that are held out."""
    families = defaultdict(list)
    for file in sorted(folder.rglob("*.[ot]t[fc]")):
        family = str(font_of(file, 20).getname()[0]).split()[0]
        if (zlib.crc32(family.encode()) < _HELD_OUT * 2**32) == held_out and _writes(file, "a"):
            families[family].append(file)
    if not families:
        raise ValueError(f"{folder} has too few TrueType or OpenType fonts")
    return list(families.values())


def words(count: int, random: Random) -> str:
    def word() -> str:
        if random.random() < 0.07:
            return "".join(random.choice(list(string.digits + "%$."), random.integers(1, 5)))
        letters = ("aeioueay", "tnshrdlcmtnsrwfgpbvk")
        return "".join(
            random.choice(list(letters[random.random() < 0.6])) for _ in range(random.integers(2, 9))
        )

    return " ".join(word() for _ in range(count))


class Page:
    def __init__(self, image: Image.Image, fonts: Fonts, random: Random) -> None:
        self.image, self.draw = image, ImageDraw.Draw(image, "RGBA")
        self.width, self.height = image.size
        self.unit = (self.width * self.height) ** 0.5
        self._label, self._fonts, self._random = Image.new("L", image.size), fonts, random

    def lettering(self) -> Array:
        """255 on the lines of titles, UNSURE on slightly smaller text, and 0 elsewhere."""
        return np.asarray(self._label)

    def font(self) -> Path:
        family = self._fonts[self._random.integers(len(self._fonts))]
        return family[self._random.integers(len(family))]

    def line(
        self, text: str, x: float, y: float, font: Path, size: float, colour: Colour, **style: object
    ) -> None:
        """`style` is as for Pillow's `text`."""
        sized = font_of(font, max(4, round(size)))
        self.draw.text((x, y), text, colour, sized, **style)  # type: ignore[arg-type]
        if size > 0.7 * PROMINENT * self.unit:
            box = self.draw.textbbox((x, y), text, sized, str(style.get("anchor", "la")))
            ImageDraw.Draw(self._label).rectangle(box, 255 if size >= PROMINENT * self.unit else UNSURE)

    def paragraph(self, box: Array, size: float, colour: Colour, spacing: float = 1.4) -> None:
        """Lines of uneven length that fill (left, top, right, bottom)."""
        font, (left, top, right, bottom) = self.font(), box
        text = words(24, self._random)
        for y in np.arange(top, bottom - size, spacing * size)[:14]:
            start = self._random.integers(20)
            length = int((right - left) * self._random.uniform(0.5, 1) / (0.52 * size))
            self.line(text[start : start + length].strip().capitalize(), left, y, font, size, colour)

    def title_text(self, font: Path) -> list[str]:
        """One to three lines."""
        random = self._random
        count = random.choice([1, 1, 1, 2, 2, 3])
        if _writes(font, "永"):
            return [
                "".join(map(chr, random.integers(0x4E00, 0x9FA0, random.integers(2, 8))))
                for _ in range(count)
            ]
        case = (str.upper, str.upper, str.title, str.title, str.lower)[random.integers(5)]
        return [case(words(int(random.choice([1, 1, 2, 2, 3, 4])), random)) for _ in range(count)]
