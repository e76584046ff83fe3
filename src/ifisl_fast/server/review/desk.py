"""Mending one photo: its marks in the journal, and a screen-size cut-out that follows them at once."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from ...batch.digests import file_state
from ...batch.journal import Entry, Journal, Marks, name_in
from ...batch.sources import Source
from ...detection.detector import Detector
from ...detection.hints import Hints
from ...detection.result import Result
from ...images import Picture
from ...images.picture import Pixels
from ...products.rendering import Cutout, render
from .folder import Folder, Item
from .pictures import for_screen

_OPEN_PHOTOS = 3  # the one on the screen, the next, and the one before


class ConflictError(Exception):
    """What the person saw is no longer so."""


class Seen(NamedTuple):
    state: str
    """The photo's `file_state`."""
    hints: Hints


class View(NamedTuple):
    seen: Seen
    photo: Picture
    cutout: Pixels
    """RGBA, of the same size as the photo's pixels."""


@dataclass
class _Open:
    source: Source
    result: Result
    cutout: Pixels


class Desk:
    """A change goes into the journal first. So the next run finishes a save that fails or is cut short.

    `plain` says that the outputs are transparent PNGs, each at its photo's own size.
    """

    def __init__(self, folder: Folder, detector: Detector, plain: bool) -> None:
        self.folder, self.detector, self._plain = folder, detector, plain
        self._journal = Journal(folder.home)
        self._open: OrderedDict[Item, _Open] = OrderedDict()
        self._turns = {item: threading.Lock() for item in folder.items}
        self._shared = threading.Lock()  # for the journal and the open photos; no network runs under it

    def view(self, item: Item) -> View:
        with self._turns[item]:
            source = self._source(item)
            with self._record(item, source) as (entry, marks):
                if item.outcomes and marks != (item.marks or item.outcomes[0].marks):
                    self.folder.show_marks(item, marks)
                if item.status == "ready" and not (_is_of(entry, source) and item.target.exists()):
                    self.folder.save(item)
            opened = self._solved(item, source, marks.hints)
            return View(Seen(source.state, marks.hints), opened.result.picture, opened.cutout)

    def add_hints(self, item: Item, seen: Seen, added: Hints) -> Hints:
        """They join any that a command has added since. Gives the hints that the photo had before."""
        with self._turns[item]:
            source = self._source(item, seen)
            with self._record(item, source) as (_, marks):
                hints = marks.hints.then(added)
            if not self._solved(item, source, hints).result.bounds:
                raise ValueError("that would leave nothing to cut out")
            self._mark(item, source, marks.hints, Marks(hints))
            return marks.hints

    def set_hints(self, item: Item, seen: Seen, hints: Hints) -> None:
        with self._turns[item]:
            source = self._source(item, seen)
            self._solved(item, source, hints)  # refuses hints that do not fit the photo
            self._mark(item, source, seen.hints, Marks(hints))

    def accept(self, item: Item, seen: Seen, accepted: bool) -> None:
        with self._turns[item]:
            if accepted and item.status in ("failed", "unsaved"):
                raise ValueError("it has no saved cut-out to accept")
            self._mark(item, self._source(item, seen), seen.hints, Marks(seen.hints, accepted))

    def full_size_cutout(self, item: Item) -> bytes:
        """A transparent PNG with the very edges that are saved. The screen-size copy's are only close."""
        source = self._source(item)
        with self._record(item, source) as (entry, marks), suppress(OSError):
            is_current = item.status == "ready" and item.outcomes[0].marks.hints == marks.hints
            is_current &= _is_of(entry, source)
            if self._plain and is_current and file_state(item.target) == item.output_state:
                return item.target.read_bytes()
        return render(self.detector, item.source, Cutout(), "png", **marks.hints.keywords()).content

    def _source(self, item: Item, seen: Seen | None = None) -> Source:
        if not item.source.is_file():
            raise ValueError("the photo is gone, or is not a regular file")
        source = Source(item.source, self.folder.home.resolve())
        if seen and seen.state != source.state:
            raise ConflictError("the photo has changed on the disk")
        known = self._open.get(item)
        return known.source if known and known.source.state == source.state else source

    @contextmanager
    def _record(self, item: Item, source: Source) -> Iterator[tuple[Entry | None, Marks]]:
        """What the journal has on the photo. Nobody else writes to it meanwhile."""
        with self._shared, self._journal.locked():
            entry = self._journal.entries.get(name_in(self.folder.home, item.target))
            source.recall(entry)
            yield entry, source.marks_in(self._journal, entry)

    def _mark(self, item: Item, source: Source, expected: Hints, marks: Marks) -> None:
        with self._record(item, source) as (entry, now):
            if now.hints != expected:
                raise ConflictError("its hints were changed elsewhere")
            # Until a moved photo's output is written again, its marks are looked up under its old name.
            names = [entry.source] if entry and entry.photo == source.photo else []
            for name in (*names, source.name):
                self._journal.mark(source.photo, name, marks)
        item.was_mended |= marks.hints != expected
        self.folder.show_marks(item, marks)
        if marks.hints != expected or item.status == "waiting":
            self.folder.save(item)

    def _solved(self, item: Item, source: Source, hints: Hints) -> _Open:
        opened = self._open.get(item)
        if opened is None or opened.source is not source:
            copy = for_screen(item.source, self.detector.max_pixels)
            result = self.detector.solve(self.detector.describe(copy), **hints.keywords())
            opened = _Open(source, result, result.cutout())
        elif opened.result.hints != hints:
            result = opened.result.refine(**hints.keywords())
            opened = _Open(source, result, result.cutout())
        with self._shared:
            self._open[item] = opened
            self._open.move_to_end(item)
            if len(self._open) > _OPEN_PHOTOS:
                self._open.popitem(last=False)
        return opened


def _is_of(entry: Entry | None, source: Source) -> bool:
    """Whether the output was made of the photo as it is now."""
    return entry is not None and entry.state == source.state
