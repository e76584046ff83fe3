"""Finding the image files in a folder tree."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from .decoding import file_format

# With some that cannot be read, so that they are reported rather than passed over.
_SUFFIXES = ".avif .bmp .gif .heic .heif .jfif .jp2 .jpe .jpeg .jpg .jxl .png .tif .tiff .webp"


def find_images(
    folder: Path, on_error: Callable[[OSError], None] | None = None, skip: Iterable[Path] = ()
) -> list[Path]:
    """The images below `folder`, in order of name, without hidden ones or the resolved folders in `skip`.

    Links are followed, but each folder is entered once, by the path with the fewest links, and none above
    `folder` is. What cannot be listed goes to `on_error`, or else is raised.
    """
    entered = {*skip, *folder.resolve().parents}
    images = []
    waiting = deque([folder])
    while waiting:
        here = waiting.popleft()
        if (real := here.resolve()) in entered:
            continue
        entered.add(real)
        for entry in _visible_entries(here, on_error):
            path = here / entry.name
            # Unlike Path's methods, these do not raise for a link that they may not follow.
            if os.path.isdir(path):  # noqa: PTH112
                (waiting.append if entry.is_symlink() else waiting.appendleft)(path)
            elif os.path.isfile(path):  # noqa: PTH113
                if has_image_suffix(path) or _is_misnamed_image(path):
                    images.append(path)
            elif has_image_suffix(path) and not os.path.exists(path):  # noqa: PTH110
                images.append(path)  # A broken link is a missing photo, while a pipe or a device is none.
    return sorted(images, key=lambda path: path.parts)


def has_image_suffix(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES.split()


def _visible_entries(folder: Path, on_error: Callable[[OSError], None] | None) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return sorted((e for e in listing if not e.name.startswith(".")), key=lambda entry: entry.name)
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
        return []


def _is_misnamed_image(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        # Camera raw files begin like a TIFF, and any text may begin like a BMP.
        return file_format(stream) not in (None, "tiff", "bmp")
    return False
