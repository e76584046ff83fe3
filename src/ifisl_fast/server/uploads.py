"""A request's picture and form, read into memory within the limits."""

import asyncio
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing, asynccontextmanager
from typing import NamedTuple

from fastapi import HTTPException, Request
from starlette.formparsers import MultiPartException, MultiPartParser

from .workers import overloaded

_BODIES_HELD = 10
_LONGEST_FIELD = 1 << 16


class Upload(NamedTuple):
    image: bytes
    fields: list[tuple[str, str | bytes]]
    """A form's other parts. A file is its bytes."""


class _InMemory(MultiPartParser):
    spool_max_size = sys.maxsize


class Uploads:
    """A body counts by the bytes that have come, so a client that stalls keeps nobody out."""

    def __init__(self, max_body: int, seconds: float) -> None:
        self._max_body, self._seconds = max_body, seconds
        self._held = 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncGenerator[Upload]:
        received = 0

        async def counted() -> AsyncGenerator[bytes]:
            nonlocal received
            async with aclosing(request.stream()) as chunks:
                async for chunk in chunks:
                    received += len(chunk)
                    self._held += len(chunk)
                    self._check(received)
                    yield chunk

        declared = request.headers.get("content-length", "")
        self._check(int(declared) if declared.isdecimal() else 0)
        try:
            try:
                async with asyncio.timeout(self._seconds), aclosing(counted()) as chunks:
                    upload = await _parsed(request, chunks)
            except TimeoutError:
                late = f"the body took over {self._seconds:g} seconds to arrive"
                raise HTTPException(408, late, {"Connection": "close"}) from None
            yield upload
        finally:
            self._held -= received

    def _check(self, length: int) -> None:
        if length > self._max_body:
            raise HTTPException(413, f"the body is over the limit of {self._max_body:,} bytes")
        if self._held > _BODIES_HELD * self._max_body:
            raise overloaded("the requests under way hold too much data")


async def _parsed(request: Request, chunks: AsyncGenerator[bytes]) -> Upload:
    """Any body but a multipart form is the picture: curl, for one, calls a bare file a URL-encoded form."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return Upload(b"".join([chunk async for chunk in chunks]), [])
    try:
        form = await _InMemory(request.headers, chunks, max_files=2, max_part_size=_LONGEST_FIELD).parse()
    except MultiPartException as error:
        raise ValueError(f"cannot read the form: {error.message}") from None
    parts = [
        (name, part if isinstance(part, str) else await part.read()) for name, part in form.multi_items()
    ]
    await form.close()
    match [part for name, part in parts if name == "file"] or [b""]:
        case [bytes(image)]:
            return Upload(image, [(name, part) for name, part in parts if name != "file"])
    raise ValueError("the form's `file` must be one uploaded file, as curl sends with -F file=@photo.jpg")
