"""The threads that do the work, and the line that waits for them."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

type Check = Callable[[], None]


def overloaded(cause: str) -> HTTPException:
    return HTTPException(503, f"{cause}; try again shortly", {"Retry-After": "1"})


class Workers:
    def __init__(self, threads: int, max_waiting: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="ifisl_fast")
        self._places = threads + max_waiting
        self._taken: set[Future[Any]] = set()

    def check_room(self) -> None:
        if len(self._taken) >= self._places:
            raise overloaded("too many requests are waiting")

    async def run[Answer](self, job: Callable[[Check], Answer], request: Request) -> Answer:
        """Do the job for a request whose body has been read.

        If the client goes, this raises `ClientDisconnect`. A waiting job is then dropped, and the check
        that a running one was given raises too.
        """
        self.check_room()
        gone = threading.Event()

        def check() -> None:
            if gone.is_set():
                raise ClientDisconnect

        box = [job]  # the pool keeps a cancelled entry until its turn, which must not keep the upload
        future = self._pool.submit(lambda: box.pop()(check))
        self._taken.add(future)
        future.add_done_callback(self._taken.discard)
        answer, leaving = asyncio.wrap_future(future), asyncio.ensure_future(request.receive())
        try:
            either: list[asyncio.Future[Any]] = [answer, leaving]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not answer.done() and leaving.result()["type"] == "http.disconnect":
                raise ClientDisconnect
            return await answer
        except MemoryError:
            raise overloaded("the service is out of memory") from None
        finally:
            gone.set()
            leaving.cancel()
            answer.cancel()
            if future.cancel():
                box.clear()
            del answer, future, either  # an error's traceback holds this frame, and they hold the error
