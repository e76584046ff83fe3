"""A run over many files that can fail or be killed at any moment, and be started again.

Workers only render. This thread alone writes. It records each output just before the file appears, and
removes nothing until what takes its place is whole.
"""

import errno
import os
import shutil
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..atomic import Inputs, is_stream, remove_leftovers, replacing
from ..errors import ImageError
from ..images import load
from ..images.decoding import file_format
from ..rendering import Geometry, Rendered
from .attempt import Request
from .journal import Entry, Journal, digest, file_state, fingerprint
from .plan import Route

Renderer = Callable[[Sequence[Request]], Generator[Rendered | str]]

_SET_ASIDE = ".ifisl-fast.earlier"


class Outcome(NamedTuple):
    route: Route
    geometry: Geometry | None = None
    failure: str | None = None
    kept: bool = False
    """The output was already up to date."""
    note: str | None = None


class FolderRun:
    """`settings` stands for everything besides the source that decides an output."""

    def __init__(
        self, folder: Path, journal: Journal, settings: str, *, describe: bool, overwrite: bool
    ) -> None:
        self._folder, self._journal, self._settings = folder, journal, settings
        self._real_folder = folder.resolve()
        self._describe, self._overwrite = describe, overwrite

    def __call__(self, routes: Sequence[Route], render: Renderer) -> Generator[Outcome]:
        """Bring each route's output up to date, in order."""
        inputs = Inputs(route.source for route in routes)
        for folder in {self._folder, *(route.target.parent for route in routes)}:
            remove_leftovers(folder)
        shared = _shared_targets(routes)
        steps = [shared.get(route) or self._next_step(route, inputs) for route in routes]
        todo = [
            Request(route.source, route.target.suffix)
            for route, step in zip(routes, steps, strict=True)
            if isinstance(step, str)
        ]
        with closing(render(todo)) as rendered:
            for route, step in zip(routes, steps, strict=True):
                yield self._store(route, step, next(rendered), inputs) if isinstance(step, str) else step

    def _next_step(self, route: Route, inputs: Inputs) -> Outcome | str:
        """The route's outcome if it needs no work, or else its recipe."""
        source, target = route
        if target in inputs:
            return Outcome(route, failure=f"its output {target} is an input; pass another -o")
        try:
            recipe = digest(repr((self._settings, self._origin(route), file_state(source))).encode())
            if not source.is_file():
                return Outcome(route, failure="it is not a regular file; pass it alone, with a file for -o")
            if not target.exists():
                return recipe
            entry, content = self._entry(target), _content(target)
            current = entry and (entry.recipe, entry.content) == (recipe, content)
            if entry and current and (entry.geometry or not self._describe):
                return Outcome(route, entry.geometry, kept=True)
            if not self._overwrite and (objection := self._objection(route, entry, content)):
                return Outcome(route, failure=f"{target} {objection}; pass --overwrite to replace it")
        except OSError as error:
            return Outcome(route, failure=f"{error.strerror}: {error.filename}")
        return recipe

    def _objection(self, route: Route, entry: Entry | None, content: str | None) -> str | None:
        """Why the file at the target may be worth something to someone."""
        if entry is None or content is None:
            return "exists, and no earlier run into this folder wrote it"
        if not self._belongs_to(route, entry):
            return f"is the output of {self._owner(entry)}"
        if content in (entry.content, entry.replaced) or _is_damaged(route.target):
            return None
        return "was edited after it was written"

    def _belongs_to(self, route: Route, entry: Entry) -> bool:
        """Whether the entry's source had this source's name or content. That it is gone proves nothing."""
        if entry.source == self._origin(route) or entry.fingerprint == fingerprint(route.source):
            return True
        owner = self._owner(entry)
        return os.path.exists(owner) and owner.samefile(route.source)  # noqa: PTH110 (never raises)

    def _store(self, route: Route, recipe: str, rendered: Rendered | str, inputs: Inputs) -> Outcome:
        if isinstance(rendered, str):
            return Outcome(route, failure=rendered)
        source, target = route
        try:
            entry = Entry(
                self._origin(route),
                recipe,
                digest(rendered.content),
                rendered.geometry,
                fingerprint(source),
                source.stat().st_ino,
                _content(target),
            )
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as temporary:
                temporary.write_bytes(rendered.content)
                note = self._set_aside(target, entry) if entry.replaced else None
                self._journal.add(self._name(target), entry)
            self._remove_displaced(route, entry, inputs)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return Outcome(route, failure=f"cannot write {target}: {error.strerror}")
        return Outcome(route, rendered.geometry, note="; ".join(filter(None, (*rendered.notes, note))))

    def _set_aside(self, target: Path, new: Entry) -> str | None:
        """Keep the earlier output if another file has taken its source's name.

        An editor that saves by renaming looks the same, so the new output is not refused.
        """
        old = self._entry(target)
        if self._overwrite or old is None or not _is_other_file(old, new) or new.replaced == new.content:
            return None
        aside = (self._folder / _SET_ASIDE / self._name(target)).with_suffix(
            f".{new.replaced}{target.suffix}"
        )
        aside = aside if len(os.fsencode(aside.name)) <= 255 else aside.with_stem(str(new.replaced))
        aside.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(target, aside)
        return f"another file had this name before; its output is kept as {aside}"

    def _remove_displaced(self, route: Route, new: Entry, inputs: Inputs) -> None:
        """Remove the photo's earlier output under a short name, which it has since lost to a namesake."""
        short = route.target.with_name(route.source.stem + route.target.suffix)
        old = None if short == route.target else self._entry(short)
        if old is None or old.source != new.source or _is_other_file(old, new):
            return
        if short not in inputs and not short.is_symlink() and _content(short) == old.content:
            short.unlink()

    def _entry(self, target: Path) -> Entry | None:
        return self._journal.entries.get(self._name(target))

    def _name(self, target: Path) -> str:
        return target.relative_to(self._folder).as_posix()

    def _origin(self, route: Route) -> str:
        try:
            origin = os.path.relpath(route.source, self._real_folder)
        except ValueError:  # on another of Windows's drives
            origin = os.path.abspath(route.source)  # noqa: PTH100 (keeps links)
        return origin.replace(os.sep, "/")

    def _owner(self, entry: Entry) -> Path:
        return Path(os.path.normpath(self._real_folder / entry.source))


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


def _is_other_file(old: Entry, new: Entry) -> bool:
    return old.inode not in (None, new.inode) and old.fingerprint != new.fingerprint


def _content(target: Path) -> str | None:
    return digest(target.read_bytes()) if target.is_file() and not is_stream(target) else None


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
