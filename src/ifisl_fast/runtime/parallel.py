"""A thread map for streams of images."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator


def ordered_map[Item, Output](
    function: Callable[[Item], Output], items: Iterable[Item], workers: int
) -> Iterator[Output]:
    """Like `map`, on `workers` threads, reading at most two items a worker ahead.

    Closing the iterator, or an exception such as Ctrl-C, drops the items that have not started.
    """
    if workers == 1:
        yield from map(function, items)
        return
    from concurrent import futures  # slow to import, and one image never needs it

    # Once the main thread has ended, no pool starts or takes work, but the caller's thread goes on.
    try:
        pool = futures.ThreadPoolExecutor(workers, thread_name_prefix="ifisl_fast")
    except RuntimeError:
        yield from map(function, items)
        return

    def submit(item: Item) -> futures.Future[Output]:
        try:
            return pool.submit(function, item)
        except RuntimeError:
            done: futures.Future[Output] = futures.Future()
            done.set_result(function(item))
            return done

    pending: deque[futures.Future[Output]] = deque()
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
