"""An output folder's record of what was written there, from what, and what people said about each photo.

Each line is JSON, and a later line replaces an earlier one about the same thing:

- The first is `{"format": 3, "id": ...}`. Each rewrite of the file has a new id.
- An array is an output's path below the folder, then its `Entry`. Fields are only ever added at the end.
- An object with a `photo` and a `source` holds that photo's `Marks`.

Formats 1 and 2 have only the arrays, which stop after `geometry` and after `replaced`.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..atomic import write
from ..detection.hints import NO_HINTS, Hints
from ..products.findings import Geometry
from .digests import digest

FORMAT = 3
_NAME = ".ifisl-fast.journal"


class Entry(NamedTuple):
    source: str
    """Relative to the output folder, so that both can move and no home folder is named."""
    recipe: str
    """A digest of the settings, the hints and the source's state."""
    content: str
    """A digest of the output."""
    geometry: Geometry | None
    fingerprint: str | None = None
    """Format 2's digest of samples of the source."""
    inode: int | None = None
    """Format 2's inode of the source."""
    replaced: str | None = None
    """A digest of the file before. It is still there if the run was killed just after this entry."""
    photo: str | None = None
    """A digest of the whole source."""
    state: str | None = None
    """The source's `file_state`. While that is the same, `photo` is too."""

    def wrote(self, file: Path) -> bool:
        return digest(file.read_bytes()) in (self.content, self.replaced)


class Marks(NamedTuple):
    """What a person said about a photo. It holds under any settings."""

    hints: Hints = NO_HINTS
    accepted: bool = False
    """They looked at the result of these hints, and found it good."""


class Journal:
    """Any number of threads and processes may share a folder's journal, if they use it within `locked`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: dict[str, Entry] = {}
        """By the output's path below the folder."""
        self.marks: dict[str, dict[str, Marks]] = {}
        """By the photo's digest, then by its `source`, since two copies may be mended differently."""
        self._path = folder / _NAME
        self._format = FORMAT
        self._first_line, self._bytes_read, self._ends_whole = b"", 0, True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Shut other writers out, and take in what they wrote. Hold it for one file, and never to render."""
        from filelock import FileLock  # slow to import, and one photo does not need it

        with FileLock(self.folder / f"{_NAME}.lock"):
            self.read()
            if self._format > FORMAT:
                raise ValueError(f"{self._path} is from a newer release; upgrade, or pass another -o")
            if not self._first_line.startswith(b'{"format"'):
                self.compact()
            yield

    def read(self) -> None:
        """Take in the new lines, but for damaged ones, such as the half line that a killed run can leave."""
        if not self._path.is_file():
            self._start_over(b"")
            return
        with self._path.open("rb") as file:
            first_line = file.readline()
            if first_line != self._first_line or file.seek(0, os.SEEK_END) < self._bytes_read:
                self._start_over(first_line)
            file.seek(self._bytes_read)
            for line in file:
                self._bytes_read, self._ends_whole = self._bytes_read + len(line), line.endswith(b"\n")
                with suppress(TypeError, ValueError, RecursionError):
                    self._take(json.loads(line))

    def add(self, name: str, entry: Entry) -> None:
        self._append([name, *entry])

    def mark(self, photo: str, source: str, marks: Marks) -> None:
        if marks != self.marks.get(photo, {}).get(source):
            self._append(_marks_record(photo, source, marks))

    def compact(self) -> None:
        """Rewrite the file without the lines that later ones replaced."""
        records: list[Any] = [{"format": FORMAT, "id": os.urandom(8).hex()}]
        records += ([name, *entry] for name, entry in self.entries.items())
        for photo, sources in self.marks.items():
            records += (_marks_record(photo, *item) for item in sources.items())
        content = b"".join(map(_line, records))
        write(self._path, content)
        self._first_line, self._bytes_read, self._ends_whole = _line(records[0]), len(content), True

    def _start_over(self, first_line: bytes) -> None:
        self.entries, self.marks = {}, {}
        self._first_line, self._bytes_read = first_line, 0

    def _take(self, record: Any) -> None:
        match record:
            case [str(name), str(source), str(recipe), str(content), dict() | None as geometry, *later]:
                if "\0" not in source:
                    self.entries[name] = Entry(source, recipe, content, geometry, *later[:5])
            case {"photo": str(photo), "source": str(source), "hints": dict(hints), "accepted": bool(good)}:
                if "\0" not in source:
                    marks = Marks(Hints.of(**hints), good)
                    self.marks.setdefault(photo, {})[source] = marks
            case {"format": int(number)}:
                self._format = number

    def _append(self, record: Any) -> None:
        with self._path.open("ab") as file:
            file.write(_line(record) if self._ends_whole else b"\n" + _line(record))
        self.read()


@contextmanager
def open_for_run(folder: Path, on_wait: Callable[[], None]) -> Iterator[Journal]:
    """The folder's journal, once no other run has it: two would do the same work.

    `on_wait` is called if one has. Whoever saves a single file can use a `Journal` meanwhile.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".ifisl-fast.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        journal = Journal(folder)
        with journal.locked():
            journal.compact()
        yield journal


def read_entries(folder: Path) -> dict[str, Entry]:
    """None at all if the journal may not be read."""
    journal = Journal(folder)
    with suppress(OSError):
        journal.read()
    return journal.entries


def journals_over(folder: Path) -> Iterator[Path]:
    """The folders that have a journal, from this one upwards."""
    start = absolute(folder)
    return (above for above in (start, *start.parents) if os.path.isfile(above / _NAME))  # noqa: PTH113


def journal_that_lists(folder: Path, targets: Sequence[Path]) -> Path | None:
    """The nearest folder, from this one upwards, whose journal has an entry for any of the targets."""
    for above in journals_over(folder):
        entries = read_entries(above)
        if any(name_in(above, target) in entries for target in targets):
            return above
    return None


def name_in(folder: Path, target: Path) -> str:
    return absolute(target).relative_to(absolute(folder)).as_posix()


def absolute(path: Path) -> Path:
    """With no `..`, but with its links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _marks_record(photo: str, source: str, marks: Marks) -> dict[str, Any]:
    return {"photo": photo, "source": source, "hints": marks.hints.keywords(), "accepted": marks.accepted}


def _line(record: Any) -> bytes:
    return json.dumps(record).encode() + b"\n"
