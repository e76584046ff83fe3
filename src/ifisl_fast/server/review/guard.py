"""Keeps other sites in the same browser from reading or changing anything."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

_LARGEST_BODY = 1 << 20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guard(app: FastAPI) -> None:
    app.middleware("http")(_own_page_only)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_LARGEST_BODY)
    # A site can point its own name at loopback, and would then count as this page's origin.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])


async def _own_page_only(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """A link from elsewhere may open the page, which holds nothing of the run by itself."""
    own = f"http://{request.headers['host']}"
    is_own = request.headers.get("origin", own) == own
    is_own &= request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if is_own or (request.method, request.scope["path"]) == ("GET", "/"):
        response = await answer(request)
    else:
        response = JSONResponse({"detail": "only the review page may ask this"}, 403)
    response.headers.update(_HEADERS)
    return response
