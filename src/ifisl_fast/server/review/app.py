"""The page's routes. A photo is named by its number in the run, so no request can name a file."""

import json
import mimetypes
import os
import threading
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, FiniteFloat

from ...batch.digests import file_state
from ...batch.journal import absolute
from ...detection.hints import Hints
from .desk import ConflictError, Desk, Seen
from .folder import Item
from .guard import guard
from .pictures import as_file, for_screen, thumbnail

_KEPT_THUMBNAILS = 400
_STATUSES = {ConflictError: 409, ValueError: 422, OSError: 500}

# Windows's registry can call these plain text, and a browser then refuses them.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


class _Hints(BaseModel):
    keep: list[tuple[FiniteFloat, FiniteFloat]] = []
    remove: list[tuple[FiniteFloat, FiniteFloat]] = []
    box: tuple[int, int, int, int] | None = None

    def plain(self) -> Hints:
        return Hints.of(self.keep, self.remove, self.box)


class _Change(BaseModel):
    """It says what was on the screen, so that it cannot undo what the person has not seen."""

    state: str
    seen: _Hints

    def basis(self) -> Seen:
        return Seen(self.state, self.seen.plain())


class _Mend(_Change):
    hints: _Hints


class _Verdict(_Change):
    accepted: bool


class _Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, as a file's name need not be valid Unicode."""
        return json.dumps(content).encode()


def create_review_app(desk: Desk, doubtful: float) -> FastAPI:
    """Photos whose confidence is under `doubtful` are marked as such."""
    app = FastAPI(openapi_url=None, default_response_class=_Json)
    run = {"run": os.urandom(8).hex(), "folder": absolute(desk.folder.home).name, "doubtful": doubtful}

    @app.get("/photos")
    def photos(since: int = -1) -> Response:
        return _Json(run | desk.folder.changes(since))

    app.include_router(_photo_routes(desk), prefix="/photos/{number}")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(_refusal, status))
    guard(app)
    return app


def _photo_routes(desk: Desk) -> APIRouter:
    router, folder, max_pixels = APIRouter(), desk.folder, desk.detector.max_pixels
    # Each of these jobs may hold a whole photo's pixels, so they take turns.
    thumbnails, full_sizes = threading.Lock(), threading.Lock()

    async def find(number: int) -> Item:
        if not 0 <= number < len(folder.items):
            raise HTTPException(404, "this run has no such photo")
        return folder.items[number]

    found = Depends(find)

    @lru_cache(_KEPT_THUMBNAILS)
    def thumbnail_of(file: Path, state: str) -> tuple[bytes, str]:
        with thumbnails:
            return thumbnail(file, max_pixels)

    @router.get("/thumbnail")
    def small(item: Annotated[Item, found]) -> Response:
        """Of the output; or of the photo, if it has none."""
        file = item.target if item.output_state else item.source
        if not file.is_file():
            raise HTTPException(404, "the file is gone")
        return _image(*thumbnail_of(file, file_state(file)))

    @router.get("/preview")
    def preview(item: Annotated[Item, found]) -> Response:
        """A line of JSON, then bare RGBA: to compress it would take longer than the click did."""
        (state, hints), photo, cutout = desk.view(item)
        facts = {"state": state, "hints": hints.keywords(), "size": photo.size, "width": cutout.shape[1]}
        head = json.dumps(facts).encode()
        return Response(b"".join([head, b"\n", cutout.data]), media_type="application/octet-stream")

    @router.get("/photo")
    def photo(item: Annotated[Item, found], full: bool = False) -> Response:
        picture = desk.view(item).photo
        if not full:
            return _image(*as_file(picture))
        with full_sizes:
            return _image(*as_file(for_screen(item.source, max_pixels, None)))

    @router.get("/cutout")
    def cutout(item: Annotated[Item, found]) -> Response:
        with full_sizes:
            return _image(desk.full_size_cutout(item), "image/png")

    @router.post("/hints")
    def add_hints(item: Annotated[Item, found], mend: _Mend) -> Response:
        before = desk.add_hints(item, mend.basis(), mend.hints.plain())
        return _Json({"before": before.keywords(), "row": item.row()})

    @router.put("/hints")
    def set_hints(item: Annotated[Item, found], mend: _Mend) -> Response:
        desk.set_hints(item, mend.basis(), mend.hints.plain())
        return _Json({"row": item.row()})

    @router.put("/accepted")
    def accept(item: Annotated[Item, found], verdict: _Verdict) -> Response:
        desk.accept(item, verdict.basis(), verdict.accepted)
        return _Json({"row": item.row()})

    @router.post("/save")
    def save(item: Annotated[Item, found]) -> Response:
        folder.save(item)
        return _Json({"row": item.row()})

    return router


def _image(content: bytes, media_type: str) -> Response:
    return Response(content, media_type=media_type)


def _refusal(status: int, _: Request, error: Exception) -> Response:
    return _Json({"detail": str(error)}, status)
