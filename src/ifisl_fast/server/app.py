"""The service as an ASGI app."""

from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from .. import __version__
from ..detection.settings import choose_threads
from ..images.decoding import ImageFile
from . import origins
from .detectors import Detectors
from .fields import describe, parse
from .routes import HEADERS, NO_URLS, ROUTES, Call, Route
from .uploads import Upload, Uploads
from .workers import Workers

_LONGEST_MESSAGE = 1000  # some quote what the request said


def create_app(
    *,
    threads: int | None = None,
    max_body: int = 50_000_000,
    max_pixels: int = 50_000_000,
    max_frames: int = 300,
    max_waiting: int = 64,
    upload_seconds: float = 60,
    allow_origins: Collection[str] = (),
    **options: Any,
) -> FastAPI:
    """An app that can be run or mounted. It loads its models at once, and starts no thread until it is used.

    Args:
        threads: how many requests are worked on at a time. None: the usable CPUs, at most 4.
        max_body: bytes in a request. All the requests under way may hold ten times as many.
        max_pixels: of an input, and of an output, with all their frames.
        max_frames: frames or pages of an input.
        max_waiting: requests that wait for a thread.
        upload_seconds: the time that a request's body may take to arrive.
        allow_origins: such as "https://example.com", or "*": the sites whose pages may call the service.
        options: for `Detector`. With `preset`, `backbone` or `model`, one detector serves every route.
    """
    limits = {"max_body": max_body, "max_frames": max_frames, "upload_seconds": upload_seconds}
    for name, value in limits.items():
        if not value > 0:
            raise ValueError(f"{name} must be above 0, not {value!r}")
    if max_waiting < 0:
        raise ValueError(f"max_waiting must be 0 or more, not {max_waiting!r}")
    app = FastAPI(
        title="ifisl-fast",
        version=__version__,
        summary="Finds the salient object in a photo.",
        docs_url=None,  # these pages load their scripts from another site
        redoc_url=None,
    )
    origins.restrict(app, allow_origins, HEADERS)
    workers, uploads = Workers(choose_threads(threads), max_waiting), Uploads(max_body, upload_seconds)
    detectors = Detectors(max_pixels=max_pixels, **options)

    def endpoint(route: Route) -> Callable[[Request], Awaitable[Response]]:
        async def answer(request: Request) -> Response:
            try:
                workers.check_room()
                async with uploads.read(request) as upload:
                    values = parse(route.fields, request.query_params, upload.fields)
                    return await workers.run(partial(work, route, upload, values), request)
            except ClientDisconnect:
                return Response(status_code=499)  # for a log alone
            except (TypeError, ValueError) as error:
                raise HTTPException(400, str(error)[:_LONGEST_MESSAGE]) from None

        return answer

    def work(route: Route, upload: Upload, values: dict[str, Any], check: Callable[[], None]) -> Response:
        if not upload.image:
            raise ValueError("there is no picture; send it as the body, or as the file `file` of a form")
        if route.reads_frames and ImageFile(upload.image, max_pixels).count(max_frames + 1) > max_frames:
            raise HTTPException(413, f"the picture has over {max_frames} frames or pages; shorten it")
        return route.answer(Call(upload.image, values, detectors, check))

    for path, route in ROUTES.items():
        app.post(
            path,
            operation_id=path.rpartition("/")[2],
            summary=route.summary,
            response_class=Response,
            openapi_extra=describe(route.fields, route.media_type),
        )(endpoint(route))

    @app.get("/api/remove", include_in_schema=False)
    async def refuse_url() -> None:
        raise HTTPException(400, NO_URLS)

    @app.get("/health", operation_id="health", summary="Whether the service is up. It answers under any load")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    return app
