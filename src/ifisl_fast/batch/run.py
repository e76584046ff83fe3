"""A run over many files that can be killed at any moment and started again.

Workers only render. This thread alone writes, and it records each output before the file appears.
"""

import errno
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ..atomic import Inputs, remove_leftovers, write
from ..errors import ImageError
from ..images import load
from .journal import Entry, Journal, digest, file_state
from .plan import Route
from .tasks import Geometry, Rendered

Renderer = Callable[[Sequence[Route]], Generator[Rendered | str, None, None]]


class Outcome(NamedTuple):
    route: Route
    geometry: Geometry | None = None
    failure: str | None = None
    kept: bool = False
    """The output was already up to date."""


class FolderRun:
    """`settings` stands for everything besides the source that decides an output."""

    def __init__(
        self, folder: Path, journal: Journal, settings: str, *, describe: bool, overwrite: bool
    ) -> None:
        self._folder, self._journal, self._settings = folder, journal, settings
        self._real_folder = folder.resolve()
        self._describe, self._overwrite = describe, overwrite

    def __call__(self, routes: Sequence[Route], render: Renderer) -> Generator[Outcome, None, None]:
        """Bring each route's output up to date, in order."""
        inputs = Inputs(route.source for route in routes)
        for folder in {self._folder, *(route.target.parent for route in routes)}:
            remove_leftovers(folder)
        for displaced in self._displaced(routes):
            if displaced not in inputs:
                displaced.unlink()
        steps = [self._next_step(route, inputs) for route in routes]
        todo = [route for route, step in zip(routes, steps, strict=True) if isinstance(step, str)]
        with closing(render(todo)) as rendered:
            for route, step in zip(routes, steps, strict=True):
                yield self._store(route, step, next(rendered)) if isinstance(step, str) else step

    def _next_step(self, route: Route, inputs: Inputs) -> Outcome | str:
        """The route's outcome if it needs no work, or else its recipe."""
        if route.target in inputs:
            return Outcome(route, failure=f"its output {route.target} is an input; pass another -o")
        try:
            recipe = digest(repr((self._settings, self._origin(route), file_state(route.source))).encode())
            if not route.target.exists():
                return recipe
            entry = self._intact(route.target)
            if entry and entry.recipe == recipe and (entry.geometry or not self._describe):
                return Outcome(route, entry.geometry, kept=True)
            if not self._overwrite and (objection := self._objection(route, intact=entry is not None)):
                return Outcome(route, failure=f"{route.target} {objection}; pass --overwrite to replace it")
        except OSError as error:
            return Outcome(route, failure=f"{error.strerror}: {error.filename}")
        return recipe

    def _objection(self, route: Route, *, intact: bool) -> str | None:
        """Why the file at the target may be worth something to someone."""
        entry = self._journal.entries.get(self._name(route.target))
        if entry is None:
            return "exists, and no earlier run into this folder wrote it"
        owner = Path(os.path.normpath(self._real_folder / entry.source))
        if owner.exists() and not owner.samefile(route.source):
            return f"is the output of {owner}"
        if intact:
            return None
        try:
            load(route.target)
        except ImageError:
            return None
        return "was edited after it was written"

    def _store(self, route: Route, recipe: str, rendered: Rendered | str) -> Outcome:
        try:
            if isinstance(rendered, str):
                if (old := self._intact(route.target)) and old.recipe != recipe:
                    route.target.unlink()
                return Outcome(route, failure=rendered)
            # First, or a kill after the new entry would leave an old file that looks edited.
            route.target.unlink(missing_ok=True)
            entry = Entry(self._origin(route), recipe, digest(rendered.content), rendered.geometry)
            self._journal.add(self._name(route.target), entry)
            write(route.target, rendered.content)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return Outcome(route, failure=f"cannot write {route.target}: {error.strerror}")
        return Outcome(route, rendered.geometry)

    def _displaced(self, routes: Sequence[Route]) -> Iterator[Path]:
        """Earlier outputs under a short name that their source has since lost to a namesake."""
        for route in routes:
            short = route.target.with_name(route.source.stem + route.target.suffix)
            if (
                short != route.target
                and (entry := self._intact(short))
                and entry.source == self._origin(route)
            ):
                yield short

    def _intact(self, target: Path) -> Entry | None:
        """The file's entry, if the file is just as a run wrote it."""
        entry = self._journal.entries.get(self._name(target))
        return entry if entry and target.is_file() and digest(target.read_bytes()) == entry.content else None

    def _name(self, target: Path) -> str:
        return target.relative_to(self._folder).as_posix()

    def _origin(self, route: Route) -> str:
        return os.path.relpath(route.source, self._real_folder)
