"""Which output each input gets."""

import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from ..compositing.limits import Size
from ..images.decoding import file_format
from ..images.encoding import SUFFIXES
from .journal import absolute
from .photos import Photo


class Route(NamedTuple):
    source: Path
    target: Path
    size: Size | None = None
    """In place of the task's, in a run with several sizes."""


def plan(
    photos: Sequence[Photo], output: Path, suffix: str | None, sizes: Sequence[Size] = ()
) -> list[Route]:
    """A route for each photo, with the tree mirrored in `output` and no target used twice.

    Without a `suffix`, each file keeps its own if that can be written. With `sizes`, a photo has a route
    for each, into a folder such as `320x180`.
    """
    names = _mirrored_names(photos)
    suffixes = {s: suffix or own_suffix(s) for s in names}
    short = {source: name.with_suffix(suffixes[source]) for source, name in names.items()}
    uses = Counter(map(_folded, short.values()))
    uses.update({_folded(folder) for name in names.values() for folder in name.parents})
    routes = []
    for source, target in short.items():
        if uses[_folded(target)] > 1:
            # a.jpg and a.png become a.jpg.png and a.png.png, with a number if even that is taken.
            name, number = names[source], 1
            target = name.with_name(name.name + suffixes[source])
            while uses[_folded(target)]:
                number += 1
                target = name.with_name(f"{name.name}.{number}{suffixes[source]}")
            uses[_folded(target)] = 1
        routes += [Route(source, output / "{}x{}".format(*size) / target, size) for size in sizes] or [
            Route(source, output / target)
        ]
    return routes


def own_suffix(source: Path | bytes) -> str:
    """The suffix of the source's own format if that can be written, or else PNG's."""
    suffix = f".{file_format(BytesIO(source))}" if isinstance(source, bytes) else source.suffix
    return suffix if suffix.lower() in SUFFIXES else ".png"


def _mirrored_names(photos: Sequence[Photo]) -> dict[Path, Path]:
    """Each photo's path below the output folder, before its suffix is changed."""
    if len({photo.name for photo in photos}) == len(photos):
        return {photo.path: photo.name for photo in photos}
    full = {photo.path: absolute(photo.path) for photo in photos}
    if len({path.drive.casefold() for path in full.values()}) > 1:
        # Windows's drives have no folder in common, so each becomes one.
        return {
            s: Path(path.drive.strip("\\?.").replace(":", ""), *path.parts[1:]) for s, path in full.items()
        }
    common = os.path.commonpath(list(full.values()))
    return {source: path.relative_to(common) for source, path in full.items()}


def _folded(path: Path) -> str:
    """Some file systems ignore letter case, and how accents are composed."""
    return unicodedata.normalize("NFC", str(path)).casefold()
