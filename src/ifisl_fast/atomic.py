"""Writing outputs so that nobody sees half of one, and no input or earlier output is lost."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

STANDARD = Path("-")
"""Stands for stdin where a file is read, and for stdout where one is written."""

_PREFIX = ".ifisl-partial-"
_MOST_LINKS = 40
_IN_USE = (5, 32)  # Windows's ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION

try:
    _fcntl: Any = import_module("fcntl")
except ImportError:  # Windows, which needs no lock: it lets nobody remove or rename a file that is open.
    _fcntl = None


def write(path: Path, content: bytes) -> None:
    """Write the whole file or none of it, making its folder if need be."""
    if is_stream(path):
        with _opened(path) as stream:
            stream.write(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty file with `path`'s suffix. Its content goes to `path` on success, and is else dropped.

    A file is replaced in one step, and keeps its mode and, where allowed, its owner. A symbolic link stays,
    and the file behind it is replaced. A stream gets a copy.
    """
    path = Path(path)
    if path != STANDARD and path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    real = Path(os.path.realpath(path))
    exists = real.exists()
    if is_stream(path) or (exists and not os.access(real.parent, os.W_OK)):
        import tempfile

        with _temporary(Path(tempfile.gettempdir()), path, private=True) as (temporary, _):
            yield temporary
            _copy(temporary, path)
        return
    with _temporary(real.parent, path, private=exists) as (temporary, claim):
        yield temporary
        _copy_permissions(real, temporary)
        if not _fcntl:
            claim.close()
        try:
            _rename(temporary, real)
        except OSError as error:
            if error.errno != errno.EBUSY:  # a file that is mounted by itself, as in a container
                raise
            _copy(temporary, path)


def is_stream(path: Path) -> bool:
    """Whether `path` can only be written through: `-`, a pipe, a device, or a name like /dev/stdout."""
    if _descriptor(path) is not None:
        return True
    try:
        mode = path.stat().st_mode
    except FileNotFoundError, NotADirectoryError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_stdout(path: Path) -> bool:
    return _descriptor(path) == 1


def remove_leftovers(folder: Path) -> None:
    """Remove the temporary files that killed writers left in `folder`."""
    for leftover in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if not _fcntl:
                leftover.unlink()
            elif leftover.is_file():
                with leftover.open("rb") as file:
                    _fcntl.flock(file, _fcntl.LOCK_SH | _fcntl.LOCK_NB)
                    leftover.unlink()


class Inputs:
    """The files that must never be written, under any name or link."""

    def __init__(self, paths: Iterable[Path | None]) -> None:
        self._identities = {_identity(path, 0) for path in paths if path} - {None}

    def __contains__(self, output: Path) -> bool:
        return _identity(output, 1) in self._identities

    def protect(self, *outputs: Path | None) -> None:
        """Refuse outputs that would replace an input, or each other."""
        places = set()
        for output in filter(None, outputs):
            if output in self:
                raise ValueError(f"{output} is an input, which is never overwritten; pass another output")
            place = STANDARD if is_stdout(output) else Path(os.path.realpath(output))
            if place in places and place != Path(os.path.realpath(os.devnull)):
                raise ValueError(f"two outputs would go to {output}; pass another name for one")
            places.add(place)


def _identity(path: Path, standard_descriptor: int) -> tuple[int, int | str] | None:
    """Of a regular file only: one terminal or socket may well be both stdin and stdout."""
    try:
        status = os.fstat(standard_descriptor) if path == STANDARD else path.stat()
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    # Some of Windows's network drives number every file 0.
    return status.st_dev, status.st_ino or os.path.normcase(os.path.realpath(path))


def _descriptor(path: Path) -> int | None:
    """The open descriptor that `path` names. Opening the file behind it anew would undo a shell's `>>`."""
    if path == STANDARD:
        return 1
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    descriptor = _descriptor(path)
    if descriptor == 1:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with path.open("wb") if descriptor is None else open(descriptor, "wb", closefd=False) as stream:
            yield stream


def _copy(temporary: Path, path: Path) -> None:
    with temporary.open("rb") as content, _opened(path) as stream:
        shutil.copyfileobj(content, stream)


def _rename(temporary: Path, real: Path) -> None:
    """Windows refuses while either file is open, and its virus scanners open each new file for a moment."""
    for pause in (0.01, 0.05, 0.2, 0.5, None):
        try:
            temporary.replace(real)
            return
        except PermissionError as error:
            if pause is None or getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(pause)


@contextmanager
def _temporary(folder: Path, output: Path, *, private: bool) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file, and the claim on it that tells `remove_leftovers` that the writer is alive."""
    temporary = folder / f"{_PREFIX}{os.urandom(8).hex()}{output.suffix}"
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(output)) from None
    try:
        with os.fdopen(descriptor, "wb", buffering=0) as claim:
            if _fcntl:
                with suppress(OSError):  # Some network file systems have no locks.
                    _fcntl.flock(claim, _fcntl.LOCK_EX | _fcntl.LOCK_NB)
            yield temporary, claim
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as this user and this file system allow. On Windows, a file takes its folder's."""
    if not hasattr(os, "chown"):
        return
    try:
        status = old.stat()
    except FileNotFoundError:
        return
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copystat(old, new)  # for the mode and any access control list
    with suppress(OSError):
        os.utime(new)
