"""Which files a run takes for its photos: each one once, and no run's outputs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..images.finding import find_images
from .journal import Entry, absolute, read_entries


class Photo(NamedTuple):
    path: Path
    name: Path
    """Its path in the mirrored tree."""


class _Found(NamedTuple):
    photo: Photo
    real: Path
    root: Path | None
    """The resolved input folder that it was found in, or None if it was named itself."""


def gather(
    inputs: Sequence[Path], output: Path, on_error: Callable[[OSError], None]
) -> tuple[list[Photo], list[Path]]:
    """The photos in `inputs`, and the outputs of earlier runs that were passed over among them."""
    found: dict[Path, _Found] = {}
    for place, file in _search(inputs, output, on_error):
        found.setdefault(place, file)
    entries_of = cache(read_entries)

    @cache
    def journals(folder: Path) -> list[tuple[Path, dict[str, Entry]]]:
        return [(above, entries) for above in (folder, *folder.parents) if (entries := entries_of(above))]

    reals = {file.real for file in found.values()}
    photos, outputs = [], []
    for place, (photo, real, root) in found.items():
        if root and real != place and real in found:
            continue  # a link to a photo that is here under its own name
        if root and any(_is_output(real, root, reals, *journal) for journal in journals(real.parent)):
            outputs.append(photo.path)
        else:
            photos.append(photo)
    return photos, outputs


def _search(
    inputs: Sequence[Path], output: Path, on_error: Callable[[OSError], None]
) -> Iterator[tuple[Path, _Found]]:
    """Each file with its place: a path that is the same however the input was spelled."""
    resolve_folder = cache(_real)

    def resolve(file: Path) -> Path:
        return _real(file) if os.path.islink(file) else resolve_folder(file.parent) / file.name  # noqa: PTH114

    folders = {path: _real(path) for path in inputs if os.path.isdir(path)}  # noqa: PTH112
    for path in inputs:
        if (root := folders.get(path)) is None:
            place = resolve_folder(path.parent) / path.name
            yield place, _Found(Photo(path, Path(path.name)), resolve(path), None)
            continue
        if root == _real(output):
            raise ValueError(f"{path} is both input and output; pass another folder to -o")
        top = Path(absolute(path).name if len(folders) > 1 else "")
        for source in find_images(path, on_error, [_real(output)]):
            below = source.relative_to(path)
            yield root / below, _Found(Photo(source, top / below), resolve(source), root)


def _is_output(file: Path, root: Path, found: set[Path], folder: Path, entries: dict[str, Entry]) -> bool:
    """Whether a run into `folder` wrote the file, and it is not what this run was pointed at.

    An output folder that is passed as the input holds photos, but for those whose sources are here too.
    """
    entry = entries.get(file.relative_to(folder).as_posix())
    if entry is None or (root.is_relative_to(folder) and _real(folder / entry.source) not in found):
        return False
    with suppress(OSError):
        return entry.wrote(file)
    return False


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this takes a loop of links."""
    return Path(os.path.realpath(path))
