"""Runs the core and the network on a picture, from any number of threads."""

import os
import queue
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from .images import Picture
from .network import Network


@dataclass(slots=True)
class Detection:
    core: _core.Result
    prepare_seconds: float
    network_seconds: float

    def render(self, picture: Picture, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        if np.dtype(dtype) not in (np.float32, np.uint8):
            raise TypeError(f"dtype must be float32 or uint8, not {np.dtype(dtype)}")
        saliency = np.empty(picture.pixels.shape[:2], dtype)
        self.core.render(picture.pixels, picture.bgr, saliency)
        return saliency


class Engine:
    def __init__(self, network: Network, parameters: _core.Parameters) -> None:
        self.network = network
        self._parameters = parameters
        self._jobs: dict[int, queue.LifoQueue[_core.Job]] = {}
        self._idle_jobs()

    def _idle_jobs(self) -> queue.LifoQueue[_core.Job]:
        """One job for each CPU: callers beyond that wait their turn, which bounds the memory of a burst.

        A forked child starts anew, since the parent's threads may have held jobs or the queue's lock.
        """
        process = os.getpid()
        if (jobs := self._jobs.get(process)) is None:
            jobs = queue.LifoQueue()
            for _ in range(os.cpu_count() or 1):
                jobs.put(_core.Job(self.network.info, self._parameters))
            self._jobs = {process: jobs}
        return jobs

    def run(self, picture: Picture, threads: int, stream: _core.Stream | None = None) -> Detection:
        result = _core.Result()
        jobs = self._idle_jobs()
        job = jobs.get()
        try:
            start = perf_counter()
            image = job.prepare(picture.pixels, picture.bgr)
            prepared = perf_counter()
            outputs = self.network.run(image, threads)
            inferred = perf_counter()
            job.finish(outputs, result, stream)
        finally:
            jobs.put(job)
        return Detection(result, prepared - start, inferred - prepared)
