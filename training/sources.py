"""Reads the files sources.toml, the lists of the sets to train on."""

import re
import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ifisl_fast.images.finding import find_images

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Source:
    """See sources.toml for the fields."""

    name: str
    reader: str
    role: str
    masks: str
    share: float = 1
    credit: str = ""
    licence: str = ""
    copy: str = ""
    only: str = ""
    take: int | None = None
    held_out: float = 0
    longest_side: int = 400
    headless: str = ""
    hard: str = ""
    favoured: str = ""
    furry: str = ""
    model_heads: int = 0

    def files(self, folder: Path, *, held_out: bool = False) -> list[Path]:
        """The set's pictures to train on, or else those that are held out."""
        files = sorted(find_images(folder / ("rgba" if self.reader == "rgba" else "images")))
        files = [file for file in files if re.match(self.only, file.name)]
        files = [f for f in files if (zlib.crc32(f.stem.encode()) < self.held_out * 2**32) == held_out]
        return spread(files, self.take or len(files))


def spread(files: list[Path], most: int) -> list[Path]:
    count = min(most, len(files))
    return [files[index * len(files) // count] for index in range(count)]


def _entries(folder: Path) -> dict[str, dict[str, Any]]:
    return tomllib.loads((folder / "sources.toml").read_text("utf-8"))


def read_sources() -> dict[str, Source]:
    """Those of `fast` and `quality`."""
    return {name: Source(name, **entries) for name, entries in _entries(FOLDER).items()}


def _adding(folder: str) -> dict[str, Source]:
    """Each entry adds to the usual one of its name."""
    usual = _entries(FOLDER)
    return {
        name: Source(name, **usual.get(name, {}) | own) for name, own in _entries(FOLDER / folder).items()
    }


def matte_sources() -> dict[str, Source]:
    """Those of `studio`'s further networks."""
    return _adding("mattes")


def distilling_sources() -> dict[str, Source]:
    return matte_sources() | _adding("distilling")
