"""Rendering on a Dask cluster. Its workers read the inputs; the outputs come back to this process."""

import pickle
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from distributed import Client, KilledWorker

from .plan import Route
from .tasks import Rendered, Work

# A task costs the scheduler about as much as a small photo costs a worker, so small files travel together.
_BATCH_FILES = 16
_BATCH_BYTES = 2_000_000


def render_on_cluster(
    work: Work, address: str, routes: Sequence[Route]
) -> Generator[Rendered | str, None, None]:
    """`work` on each route, in order. Dask repeats what a lost worker held."""
    # As bytes, since a scheduler unpickles its tasks and has no use for a model.
    packed = pickle.dumps(work)
    client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]

    def submit(batch: list[Route]) -> tuple[list[Route], Any]:
        return batch, client.submit(_render, packed, batch, pure=False)

    def collect(batch: list[Route], future: Any) -> list[Rendered | str]:
        try:
            return list(future.result())
        except KilledWorker:
            if len(batch) == 1:
                return ["each worker that tried it died; they may need more memory"]
            return [rendered for route in batch for rendered in collect(*submit([route]))]

    with client:
        pending: deque[tuple[list[Route], Any]] = deque()
        for batch in _batches(routes):
            pending.append(submit(batch))
            while len(pending) > 2 * max(1, sum(client.nthreads().values())):
                yield from collect(*pending.popleft())
        while pending:
            yield from collect(*pending.popleft())


def _batches(routes: Sequence[Route]) -> Iterator[list[Route]]:
    batch, size = [], 0
    for route in routes:
        batch.append(route._replace(source=route.source.absolute()))
        with suppress(OSError):  # The worker reports a file that has gone.
            size += route.source.stat().st_size
        if len(batch) == _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Work:
    work: Work = pickle.loads(packed)
    return work


def _render(packed: bytes, batch: list[Route]) -> list[Rendered | str]:
    return list(map(_unpack(packed), batch))
