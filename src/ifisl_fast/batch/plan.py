"""Which output each input gets."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..images.encoding import SUFFIXES
from ..images.finding import find_images


class Route(NamedTuple):
    source: Path
    target: Path


def plan(
    inputs: Sequence[Path], output: Path, suffix: str | None, on_error: Callable[[OSError], None]
) -> list[Route]:
    """A route for each image in `inputs`, with the tree mirrored in `output` and no target used twice.

    Without a `suffix`, each file keeps its own if that can be written.
    """
    names = _mirrored_names(inputs, output, on_error)
    suffixes = {s: suffix or (s.suffix if s.suffix.lower() in SUFFIXES else ".png") for s in names}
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
        routes.append(Route(source, output / target))
    return routes


def _mirrored_names(
    inputs: Sequence[Path], output: Path, on_error: Callable[[OSError], None]
) -> dict[Path, Path]:
    """Each image's path below the output folder, before its suffix is changed."""
    found: dict[Path, tuple[Path, Path]] = {}
    several_folders = sum(path.is_dir() for path in inputs) > 1
    for path in inputs:
        full = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        if not path.is_dir():
            found.setdefault(full, (path, Path(path.name)))
            continue
        if path.resolve() == output.resolve():
            raise ValueError(f"{path} is both input and output; pass another folder to -o")
        for source in find_images(path, on_error, frozenset([output.resolve()])):
            below = source.relative_to(path)
            found.setdefault(full / below, (source, full.name / below if several_folders else below))
    if len({name for _, name in found.values()}) == len(found):
        return dict(found.values())
    common = os.path.commonpath(list(found))
    return {source: full.relative_to(common) for full, (source, _) in found.items()}


def _folded(path: Path) -> str:
    """Some file systems ignore letter case, and how accents are composed."""
    return unicodedata.normalize("NFC", str(path)).casefold()
