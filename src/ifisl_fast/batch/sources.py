"""Whether a journal's records are about an input: it may have been moved, copied, edited or replaced."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from .digests import WHOLLY_SAMPLED, file_digest, file_state, fingerprint
from .journal import Entry, Journal, Marks, absolute


class Source:
    """An input as it is now, seen from an output folder whose links are resolved."""

    def __init__(self, path: Path, real_folder: Path) -> None:
        self.path, self._folder = path, real_folder
        self.state = file_state(path)
        try:
            name = os.path.relpath(path, real_folder)
        except ValueError:  # on another of Windows's drives
            name = str(absolute(path))
        self.name = name.replace(os.sep, "/")
        """As an entry's `source`."""

    @cached_property
    def photo(self) -> str:
        return file_digest(self.path)

    def recall(self, entry: Entry | None) -> None:
        """Take the digest from an entry that was made of this very file, which saves reading it."""
        if entry and entry.photo and (entry.source, entry.state) == (self.name, self.state):
            self.photo = entry.photo

    def path_of(self, name: str) -> Path:
        return absolute(self._folder / name)

    def owns(self, entry: Entry) -> bool:
        """Whether the entry's source had this one's name or content. That it is gone proves nothing."""
        return entry.source == self.name or self._is_named(entry.source) or self._resembles(entry)

    def is_unchanged_since(self, entry: Entry, output: Path) -> bool:
        """Whether `output` was surely made of this content. Where older journals cannot tell, times do."""
        if entry.photo or entry.fingerprint:
            if not self._resembles(entry):
                return False
            if entry.photo or self.path.stat().st_size <= WHOLLY_SAMPLED:
                return True
        status = self.path.stat()
        return max(status.st_mtime_ns, status.st_ctime_ns) <= output.stat().st_mtime_ns

    def marks_in(self, journal: Journal, entry: Entry | None) -> Marks:
        """Those of this photo: behind the output that `entry` records, under its name, or before it moved."""
        if not journal.marks:
            return Marks()
        by_name = journal.marks.get(self.photo, {})
        if entry and entry.photo == self.photo:
            return by_name.get(entry.source) or by_name.get(self.name) or Marks()
        moved = (marks for name, marks in reversed(by_name.items()) if not self._has_copy_at(name))
        return by_name.get(self.name) or next(moved, Marks())

    def _resembles(self, entry: Entry) -> bool:
        return entry.photo == self.photo if entry.photo else entry.fingerprint == fingerprint(self.path)

    def _is_named(self, name: str) -> bool:
        with suppress(OSError):
            return self.path_of(name).samefile(self.path)
        return False

    def _has_copy_at(self, name: str) -> bool:
        other = self.path_of(name)
        with suppress(OSError):
            return other.is_file() and not self._is_named(name) and file_digest(other) == self.photo
        return False
