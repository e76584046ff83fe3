"""Decoding, detection and encoding each release the GIL, so they can work on different frames at once."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

_AHEAD = 2


@contextmanager
def ahead[Item](items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items, made on another thread a few before they are needed. That thread ends with the block."""
    ready: SimpleQueue[tuple[Item] | BaseException | None] = SimpleQueue()
    room, closed = threading.Semaphore(_AHEAD - 1), threading.Event()

    def make() -> None:
        try:
            for item in items:
                ready.put((item,))
                room.acquire()
                if closed.is_set():
                    break
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    def take() -> Iterator[Item]:
        while (made := ready.get()) is not None:
            if isinstance(made, BaseException):
                raise made
            room.release()
            yield made[0]

    thread = threading.Thread(target=make, name="ifisl_fast")
    thread.start()
    try:
        yield take()
    finally:
        closed.set()
        room.release()
        thread.join()
