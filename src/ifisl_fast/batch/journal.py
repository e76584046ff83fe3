"""An output folder's record of what was written there, and from what."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from filelock import FileLock, Timeout

from ..atomic import replacing
from .tasks import Geometry


class Entry(NamedTuple):
    source: str
    """Relative to the output folder, so that both can move and no home folder is named."""
    recipe: str
    """A digest of the settings and of the source's state."""
    content: str
    """A digest of the output."""
    geometry: Geometry | None


class Journal:
    """The latest entry for each output, by its path below the folder."""

    def __init__(self, entries: dict[str, Entry], file: TextIO) -> None:
        self.entries = entries
        self._file = file

    def add(self, name: str, entry: Entry) -> None:
        self.entries[name] = entry
        self._file.write(_line(name, entry))
        self._file.flush()


@contextmanager
def open_journal(folder: Path, on_wait: Callable[[], None]) -> Iterator[Journal]:
    """The folder's journal, for this process alone. `on_wait` is called if another one has it."""
    lock = FileLock(folder / ".ifisl-fast.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    path = folder / ".ifisl-fast.journal"
    with held:
        entries = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            # A killed run can leave half a line.
            with suppress(ValueError, TypeError):
                name, *fields = json.loads(line)
                entries[name] = Entry(*fields)
        with replacing(path) as compacted:
            compacted.write_text("".join(_line(*item) for item in entries.items()))
        with path.open("a") as file:
            yield Journal(entries, file)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def file_state(path: Path) -> tuple[int, int, int]:
    """Changes whenever the content does, even if the modification time is put back."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _line(name: str, entry: Entry) -> str:
    return json.dumps([name, *entry]) + "\n"
