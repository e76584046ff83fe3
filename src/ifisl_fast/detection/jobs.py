"""Runs the core's steps, and the graphs that they ask for, from any number of threads."""

import os
import queue
from collections.abc import Iterator
from contextlib import contextmanager

from .. import _core
from ..images import Picture
from ..runtime.sessions import Model
from .hints import NO_HINTS, Hints


def serve(model: Model, job: _core.Job, request: _core.Request | None, threads: int) -> None:
    """Runs the graphs that the job asks for, until its step is done."""
    while request:
        request = job.resume(model.run(*request, threads))


class JobPool:
    """A job for each usable CPU: callers beyond that wait their turn, which bounds the memory of a burst."""

    def __init__(self, model: Model, parameters: _core.Parameters) -> None:
        self.model = model
        self._parameters = parameters
        self._idle: dict[int, queue.LifoQueue[_core.Job]] = {}

    def describe(self, picture: Picture, threads: int) -> _core.Scene:
        with self._lend() as job:
            return self._describe(job, picture, threads)

    def solve(self, scene: _core.Scene, hints: _core.Hints, threads: int) -> _core.Result:
        with self._lend() as job:
            return self._solve(job, scene, hints, threads, None)

    def analyze(
        self, picture: Picture, threads: int, stream: _core.Stream | None = None, hints: Hints = NO_HINTS
    ) -> _core.Result:
        with self._lend() as job:
            return self._solve(
                job, self._describe(job, picture, threads), hints.on(picture.size), threads, stream
            )

    def locate(
        self, picture: Picture, threads: int, stream: _core.Stream | None, hints: Hints
    ) -> _core.Result:
        """As `analyze`, with no matte."""
        with self._lend() as job:
            return job.solve_map(self._describe(job, picture, threads), hints.on(picture.size), stream)

    def _describe(self, job: _core.Job, picture: Picture, threads: int) -> _core.Scene:
        serve(self.model, job, job.describe(picture.pixels, picture.bgr), threads)
        return job.take_scene()

    def _solve(
        self,
        job: _core.Job,
        scene: _core.Scene,
        hints: _core.Hints,
        threads: int,
        stream: _core.Stream | None,
    ) -> _core.Result:
        serve(self.model, job, job.solve(scene, hints, stream), threads)
        return job.take_result()

    @contextmanager
    def _lend(self) -> Iterator[_core.Job]:
        idle = self._idle.get(os.getpid()) or self._fill()
        job = idle.get()
        try:
            yield job
        finally:
            idle.put(job)

    def _fill(self) -> queue.LifoQueue[_core.Job]:
        """For each process anew, since a forking parent's threads may have held jobs or the queue's lock."""
        idle: queue.LifoQueue[_core.Job] = queue.LifoQueue()
        for _ in range(_core.usable_cpus()):
            idle.put(_core.Job(self.model.info, self._parameters))
        return self._idle.setdefault(os.getpid(), idle)
