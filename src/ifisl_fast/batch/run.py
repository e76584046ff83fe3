"""A run over many files that can fail or be killed at any moment, and be started again.

Workers only render. This thread alone writes. It records each output just before the file appears, and
removes nothing until what takes its place is whole.

A photo, its output or its hints may change while it is rendered. So each file is planned again under the
journal's lock before it is written, and is rendered again if that plan differs.
"""

import errno
import os
import shutil
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..atomic import Inputs, is_stream, remove_leftovers, replacing
from ..detection.hints import NO_HINTS, Hints
from ..errors import ImageError
from ..images import load
from ..images.decoding import file_format
from ..products.findings import Geometry
from ..products.rendering import Rendered
from .attempt import Request
from .digests import digest, file_digest, file_state
from .journal import Entry, Journal, Marks, name_in
from .plan import Route
from .sources import Source

type Renderer = Callable[[Sequence[Request]], Generator[Rendered | str]]

_SET_ASIDE = ".ifisl-fast.earlier"
_MOST_TRIES = 3
_GROUP_SECONDS, _GROUP_FILES = 0.2, 8


class Outcome(NamedTuple):
    route: Route
    geometry: Geometry | None = None
    failure: str | None = None
    kept: bool = False
    """The output was already up to date."""
    note: str | None = None
    marks: Marks = Marks()


class Wishes(NamedTuple):
    settings: str
    """Stands for all that decides an output, besides its source and its hints."""
    describe: bool = False
    """An output with no geometry is not up to date."""
    overwrite: bool = False
    """Replace any file that is in the way."""
    set_aside: bool = True
    """Keep a copy of an output that could not be made again."""
    hints: Hints = NO_HINTS
    """Added to those that each photo has."""
    forget_hints: bool = False
    """Drop those first."""


class _Step(NamedTuple):
    """Work that is due."""

    route: Route
    source: Source
    marks: Marks
    recipe: str
    replaced: str | None

    @property
    def request(self) -> Request:
        return Request(self.route.source, self.route.target.suffix, self.marks.hints, self.route.size)


class Scope:
    """What must be known of all of a run's routes before any one is written."""

    def __init__(self, routes: Sequence[Route]) -> None:
        self.inputs = Inputs(route.source for route in routes)
        self.shared = _shared_targets(routes)


type _Turn = tuple[Outcome | _Step, Rendered | str]


class FolderRun:
    """Brings outputs below a journal's folder up to date."""

    def __init__(self, journal: Journal, wishes: Wishes, render: Renderer) -> None:
        self._journal, self._wishes, self._render = journal, wishes, render
        self._real_folder = journal.folder.resolve()
        self._name = cache(partial(name_in, journal.folder))

    def __call__(self, routes: Sequence[Route], scope: Scope | None = None) -> Generator[Outcome]:
        """An outcome for each route, in order. If they are only a part of the run, `scope` is the whole's."""
        scope = scope or Scope(routes)
        inputs, shared = scope.inputs, scope.shared
        for folder in {self._journal.folder, *(route.target.parent for route in routes)}:
            remove_leftovers(folder)
        steps = [shared.get(route) or self._plan(route, inputs) for route in routes]
        with closing(self._render([step.request for step in steps if isinstance(step, _Step)])) as rendered:
            turns = ((step, next(rendered) if isinstance(step, _Step) else "") for step in steps)
            for group in _in_groups(turns):
                yield from self._finish(group, inputs)

    def _plan(self, route: Route, inputs: Inputs) -> Outcome | _Step:
        """A refusal may rest on records that another writer has just replaced, so it is checked again."""
        step = self._next_step(route, inputs)
        if isinstance(step, Outcome) and step.failure:
            with self._journal.locked():
                return self._next_step(route, inputs)
        return step

    def _finish(self, group: list[_Turn], inputs: Inputs) -> Iterator[Outcome]:
        with self._journal.locked() if any(isinstance(step, _Step) for step, _ in group) else nullcontext():
            settled = [self._settle(*turn, inputs) for turn in group]
        for step in settled:
            yield self._retry(step, inputs) if isinstance(step, _Step) else step

    def _settle(self, step: Outcome | _Step, rendered: Rendered | str, inputs: Inputs) -> Outcome | _Step:
        """Under the lock: store what was rendered, or give the step that is now due in its place."""
        if isinstance(step, Outcome):
            return step
        now = self._next_step(step.route, inputs, step.source)
        return (
            self._store(now, rendered, inputs)
            if isinstance(now, _Step) and now.recipe == step.recipe
            else now
        )

    def _retry(self, step: _Step, inputs: Inputs) -> Outcome:
        for _ in range(_MOST_TRIES - 1):
            [rendered] = self._render([step.request])
            with self._journal.locked():
                now = self._settle(step, rendered, inputs)
            if isinstance(now, Outcome):
                return now
            step = now
        return Outcome(step.route, failure="it keeps changing; run this again once it is still")

    def _next_step(self, route: Route, inputs: Inputs, source: Source | None = None) -> Outcome | _Step:
        """The route's outcome if it needs no work. `source` is from an earlier call."""
        target, wishes = route.target, self._wishes
        if target in inputs:
            return Outcome(route, failure=f"its output {target} is an input; pass another -o")
        try:
            if source is None or source.state != file_state(route.source):
                source = Source(route.source, self._real_folder)
            if not route.source.is_file():
                return Outcome(route, failure="it is not a regular file; pass it alone, with a file for -o")
            entry, content = self._entry(target), _content(target)
            source.recall(entry)
            marks = source.marks_in(self._journal, entry)
            hints = wishes.hints if wishes.forget_hints else marks.hints.then(wishes.hints)
            marks = marks if hints == marks.hints else Marks(hints)
            recipe = digest(repr((wishes.settings, hints, source.name, source.state)).encode())
            current = entry and (entry.recipe, entry.content) == (recipe, content)
            if entry and current and (entry.geometry or not wishes.describe):
                return Outcome(route, entry.geometry, kept=True, marks=marks)
            in_the_way = target.exists() and not wishes.overwrite
            if in_the_way and (objection := _objection(source, target, entry, content)):
                return Outcome(route, failure=f"{target} {objection}; pass --overwrite to replace it")
        except OSError as error:
            return Outcome(route, failure=f"{error.strerror}: {error.filename}")
        return _Step(route, source, marks, recipe, content)

    def _store(self, step: _Step, rendered: Rendered | str, inputs: Inputs) -> Outcome:
        route, source, marks, recipe, replaced = step
        if isinstance(rendered, str):
            return Outcome(route, failure=rendered)
        try:
            entry = Entry(
                source.name,
                recipe,
                digest(rendered.content),
                rendered.geometry,
                replaced=replaced,
                photo=source.photo,
                state=source.state,
            )
            route.target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(route.target) as temporary:
                temporary.write_bytes(rendered.content)
                note = self._set_aside(step) if replaced not in (None, entry.content) else None
                if marks != Marks() or source.photo in self._journal.marks:
                    self._journal.mark(source.photo, source.name, marks)
                self._journal.add(self._name(route.target), entry)
            self._remove_displaced(step, inputs)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return Outcome(route, failure=f"cannot write {route.target}: {error.strerror}")
        note = "; ".join(filter(None, (*rendered.notes, note)))
        return Outcome(route, rendered.geometry, note=note, marks=marks)

    def _set_aside(self, step: _Step) -> str | None:
        """Keep the earlier output if it could not be made again.

        An edit of the photo looks like another photo under its name, so the new output is not refused.
        """
        target = step.route.target
        old = self._entry(target)
        if not (self._wishes.set_aside and old and (reason := _why_irreplaceable(step.source, old, target))):
            return None
        aside = (self._journal.folder / _SET_ASIDE / self._name(target)).with_suffix(
            f".{step.replaced}{target.suffix}"
        )
        aside = aside if len(os.fsencode(aside.name)) <= 255 else aside.with_stem(str(step.replaced))
        aside.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(target, aside)
        return f"{reason}; the earlier output is kept as {aside}"

    def _remove_displaced(self, step: _Step, inputs: Inputs) -> None:
        """Remove the photo's earlier output under a short name, which it has since lost to a namesake."""
        route, source = step.route, step.source
        if not route.target.name.startswith(f"{route.source.name}."):
            return
        short = route.target.with_name(route.source.stem + route.target.suffix)
        old = self._entry(short) if short != route.target else None
        if old is None or old.source != source.name or short in inputs or short.is_symlink():
            return
        if _content(short) == old.content and not _why_irreplaceable(source, old, short):
            short.unlink()

    def _entry(self, target: Path) -> Entry | None:
        return self._journal.entries.get(self._name(target))


def _in_groups(turns: Iterator[_Turn]) -> Iterator[list[_Turn]]:
    """Those that come in quick succession: for a small photo, the lock costs as much as the writing."""
    group: list[_Turn] = []
    due = 0.0  # the first file appears at once
    try:
        for turn in turns:
            group.append(turn)
            if len(group) == _GROUP_FILES or time.monotonic() > due:
                ready, group = group, []
                yield ready
                due = time.monotonic() + _GROUP_SECONDS
    except Exception, KeyboardInterrupt:  # finished work is still written
        yield group
        raise
    yield group


def _objection(source: Source, target: Path, entry: Entry | None, content: str | None) -> str | None:
    """Why the file at the target may be worth something to someone."""
    if entry is None or content is None:
        return "exists, and no earlier run into this folder wrote it"
    if not source.owns(entry):
        return f"is the output of {source.path_of(entry.source)}"
    if content in (entry.content, entry.replaced) or _is_damaged(target):
        return None
    return "was edited after it was written"


def _why_irreplaceable(source: Source, entry: Entry, output: Path) -> str | None:
    if not source.is_unchanged_since(entry, output):
        if entry.source != source.name:
            return "another photo's output had that name"
        return "it has changed" if entry.photo else "it may have changed"
    # Journals before format 3 hold no hints. There, a mend shows only as an output that replaced another.
    if not entry.photo and entry.replaced not in (None, entry.content):
        return "it may have been mended by a release that kept no hints"
    return None


def _shared_targets(routes: Sequence[Route]) -> dict[Route, Outcome]:
    """A failure for each route whose target is, through links in the output folder, an earlier one's."""
    real_folder = cache(os.path.realpath)
    first: dict[str, Route] = {}
    failures = {}
    for route in routes:
        real = f"{real_folder(route.target.parent)}{os.sep}{route.target.name}"
        real = os.path.realpath(real) if os.path.islink(real) else real  # noqa: PTH114
        if (other := first.setdefault(real, route)) is not route and real != os.path.realpath(os.devnull):
            failures[route] = Outcome(route, failure=f"{route.target} leads to the output of {other.source}")
    return failures


def _content(target: Path) -> str | None:
    return file_digest(target) if target.is_file() and not is_stream(target) else None


def _is_damaged(output: Path) -> bool:
    """As a power cut leaves a file: empty, zeroed or cut short. One of a foreign format is someone's work."""
    with output.open("rb") as file:
        if file_format(file) is None:
            return not any(file.read(64))
    try:
        load(output)
    except ImageError:
        return True
    return False
