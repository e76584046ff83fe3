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
from .plan import Job
from .tasks import Geometry, Rendered

Renderer = Callable[[Sequence[Job]], Generator[Rendered | str, None, None]]


class Outcome(NamedTuple):
    job: Job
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

    def __call__(self, jobs: Sequence[Job], render: Renderer) -> Generator[Outcome, None, None]:
        """Bring each job's output up to date, in order."""
        inputs = Inputs(job.source for job in jobs)
        for folder in {self._folder, *(job.target.parent for job in jobs)}:
            remove_leftovers(folder)
        for displaced in self._displaced(jobs):
            if displaced not in inputs:
                displaced.unlink()
        steps = [self._next_step(job, inputs) for job in jobs]
        todo = [job for job, step in zip(jobs, steps, strict=True) if isinstance(step, str)]
        with closing(render(todo)) as rendered:
            for job, step in zip(jobs, steps, strict=True):
                yield self._store(job, step, next(rendered)) if isinstance(step, str) else step

    def _next_step(self, job: Job, inputs: Inputs) -> Outcome | str:
        """The job's outcome if it needs no work, or else its recipe."""
        if job.target in inputs:
            return Outcome(job, failure=f"its output {job.target} is an input; pass another -o")
        try:
            recipe = digest(repr((self._settings, self._origin(job), file_state(job.source))).encode())
            if not job.target.exists():
                return recipe
            entry = self._intact(job.target)
            if entry and entry.recipe == recipe and (entry.geometry or not self._describe):
                return Outcome(job, entry.geometry, kept=True)
            if not self._overwrite and (objection := self._objection(job, intact=entry is not None)):
                return Outcome(job, failure=f"{job.target} {objection}; pass --overwrite to replace it")
        except OSError as error:
            return Outcome(job, failure=f"{error.strerror}: {error.filename}")
        return recipe

    def _objection(self, job: Job, *, intact: bool) -> str | None:
        """Why the file at the target may be worth something to someone."""
        entry = self._journal.entries.get(self._name(job.target))
        if entry is None:
            return "exists, and no earlier run into this folder wrote it"
        owner = Path(os.path.normpath(self._real_folder / entry.source))
        if owner.exists() and not owner.samefile(job.source):
            return f"is the output of {owner}"
        if intact:
            return None
        try:
            load(job.target)
        except ImageError:
            return None
        return "was edited after it was written"

    def _store(self, job: Job, recipe: str, rendered: Rendered | str) -> Outcome:
        try:
            if isinstance(rendered, str):
                if (old := self._intact(job.target)) and old.recipe != recipe:
                    job.target.unlink()
                return Outcome(job, failure=rendered)
            # First, or a kill after the new entry would leave an old file that looks edited.
            job.target.unlink(missing_ok=True)
            entry = Entry(self._origin(job), recipe, digest(rendered.content), rendered.geometry)
            self._journal.add(self._name(job.target), entry)
            write(job.target, rendered.content)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return Outcome(job, failure=f"cannot write {job.target}: {error.strerror}")
        return Outcome(job, rendered.geometry)

    def _displaced(self, jobs: Sequence[Job]) -> Iterator[Path]:
        """Earlier outputs under a short name that their source has since lost to a namesake."""
        for job in jobs:
            short = job.target.with_name(job.source.stem + job.target.suffix)
            if short != job.target and (entry := self._intact(short)) and entry.source == self._origin(job):
                yield short

    def _intact(self, target: Path) -> Entry | None:
        """The file's entry, if the file is just as a run wrote it."""
        entry = self._journal.entries.get(self._name(target))
        return entry if entry and target.is_file() and digest(target.read_bytes()) == entry.content else None

    def _name(self, target: Path) -> str:
        return target.relative_to(self._folder).as_posix()

    def _origin(self, job: Job) -> str:
        return os.path.relpath(job.source, self._real_folder)
