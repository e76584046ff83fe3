"""A thread map for streams of images."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


def ordered_map(function: Callable[[Item], Output], items: Iterable[Item], workers: int) -> Iterator[Output]:
    """Like `map`, on `workers` threads, reading at most two items a worker ahead.

    Closing the iterator, or an exception such as Ctrl-C, drops the items that have not started.
    """
    if workers == 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor  # slow to import, and one image never needs it

    pool = ThreadPoolExecutor(workers, thread_name_prefix="ifisl_fast")
    pending: deque[Future[Output]] = deque()

    def submit(item: Item) -> Future[Output]:
        try:
            return pool.submit(function, item)
        except RuntimeError:  # pools stop as the main thread ends, and ours may be another one
            done: Future[Output] = Future()
            done.set_result(function(item))
            return done

    try:
        try:
            for item in items:
                pending.append(submit(item))
                if len(pending) == 2 * workers:
                    yield pending[0].result()
                    pending.popleft()
        except Exception:
            # As with `map`, results that precede a failure are delivered before it.
            yield from (future.result() for future in pending)
            raise
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
