"""Writing files so that nobody sees half of one, and no input is lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_PREFIX = ".ifisl-partial-"


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` on success and is removed on failure.

    It is hidden, lies beside `path` and has the same suffix. The caller creates the file, which so gets
    ordinary permissions.
    """
    target = Path(path)
    temporary = target.with_name(f"{_PREFIX}{os.urandom(8).hex()}{target.suffix}")
    try:
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    """Write the whole file or none of it, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def remove_leftovers(folder: Path) -> None:
    """Remove the temporary files that killed writers left in `folder`. No writer may be at work there."""
    for leftover in folder.glob(f"{_PREFIX}*"):
        leftover.unlink(missing_ok=True)


class Inputs:
    """The files that must never be written, under any name or link."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._identities = set(map(self._identity, paths)) - {None}

    def __contains__(self, path: Path) -> bool:
        return self._identity(path) in self._identities

    def protect(self, output: Path | None) -> None:
        if output is not None and output in self:
            raise ValueError(f"{output} is an input, which is never overwritten; pass another output")

    @staticmethod
    def _identity(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_dev, status.st_ino
