"""Rendering on a Dask cluster. Its workers read the inputs; the outputs come back to this process."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import needing_extra
from ..products.rendering import Rendered
from .attempt import Request, attempt_sizes, by_photo
from .tasks import Work

with needing_extra("dask"):
    from distributed import Client, KilledWorker

# A task costs the scheduler about as much as a small photo costs a worker, so small files travel together.
_BATCH_FILES = 16
_BATCH_BYTES = 2_000_000


def render_on_cluster(
    work: Work, requests: Sequence[Request], address: str, patience: float, on_wait: Callable[[], None]
) -> Generator[Rendered | str]:
    """`work` on each request, in order. Dask repeats what a lost worker held.

    If the cluster has no workers, `on_wait` is called, and after `patience` seconds the run ends.
    """
    # As bytes, since a scheduler unpickles its tasks and has no use for a model.
    packed = pickle.dumps(work)
    client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]

    def submit(batch: list[Request]) -> tuple[list[Request], Any]:
        return batch, client.submit(_render, packed, batch, pure=False)

    def wait_for(future: Any) -> None:
        # The tasks go in first, since an adaptive cluster starts workers only for tasks.
        seconds_alone = 0
        while True:
            with suppress(TimeoutError):
                future.exception(timeout=1)
                return
            seconds_alone = 0 if client.nthreads() else seconds_alone + 1
            if seconds_alone >= max(1, patience):
                raise TimeoutError(f"the cluster at {address} has no workers; start some, or raise --wait")
            if seconds_alone == 1:
                on_wait()

    def collect(batch: list[Request], future: Any) -> list[Rendered | str]:
        try:
            wait_for(future)
            return list(future.result())
        except KilledWorker:
            if len(batch) == 1:
                return ["each worker that tried it died; they may need more memory"]
            return [rendered for request in batch for rendered in collect(*submit([request]))]
        except CancelledError as error:
            raise ConnectionError(f"the cluster at {address} dropped the work: {error}") from error
        except ImportError as error:
            raise ValueError(f"the workers need this version of ifisl-fast: {error}") from error

    with client:
        pending: deque[tuple[list[Request], Any]] = deque()
        for batch in _batches(requests):
            pending.append(submit(batch))
            while len(pending) > 2 * max(1, sum(client.nthreads().values())):
                yield from collect(*pending.popleft())
        while pending:
            yield from collect(*pending.popleft())


def _batches(requests: Sequence[Request]) -> Iterator[list[Request]]:
    batch, size = list[Request](), 0
    for photo in by_photo(requests):
        if isinstance(source := photo[0].source, Path):
            with suppress(OSError):  # The worker reports a file that has gone.
                size += source.stat().st_size
            source = source.absolute()
        batch += (request._replace(source=source) for request in photo)
        if len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Work:
    work: Work = pickle.loads(packed)
    return work


def _render(packed: bytes, batch: list[Request]) -> list[Rendered | str]:
    work = _unpack(packed)
    return [rendered for photo in by_photo(batch) for rendered in attempt_sizes(work, photo)]
