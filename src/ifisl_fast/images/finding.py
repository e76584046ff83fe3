"""Finding the image files in a folder tree."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from .decoding import file_format

# With some that cannot be read, so that they are reported rather than passed over.
_SUFFIXES = ".avif .bmp .gif .heic .heif .jfif .jp2 .jpe .jpeg .jpg .jxl .png .tif .tiff .webp"


def find_images(
    folder: Path, on_error: Callable[[OSError], None] | None = None, skip: frozenset[Path] = frozenset()
) -> Iterator[Path]:
    """The images below `folder`, in order of name, without hidden ones or the resolved folders in `skip`.

    What cannot be listed goes to `on_error`, or else is raised.
    """
    here = folder.resolve()
    if here in skip:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a link that it may not follow)
            # Skipping the folders above ends any loop of links.
            yield from find_images(path, on_error, skip | {here})
        elif has_image_suffix(path) or _is_misnamed_image(path):
            yield path


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES.split()


def _is_misnamed_image(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                # Camera raw files begin like a TIFF, and any text may begin like a BMP.
                return file_format(stream) not in (None, "tiff", "bmp")
    return False
