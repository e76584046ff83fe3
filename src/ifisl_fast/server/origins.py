"""Which web pages may call the service."""

import re
from collections.abc import Collection

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.middleware.cors import CORSMiddleware

_LOOPBACK = "localhost", "127.0.0.1", "[::1]"


def restrict(app: FastAPI, allowed: Collection[str], exposed: Collection[str]) -> None:
    """Call it before routes are added. CORS alone would hide the answer from a page, but do its work."""
    if isinstance(allowed, str):
        raise TypeError(f"allow_origins must be a list, such as [{allowed!r}]")
    origins = {origin.lower().removesuffix("/") for origin in allowed}
    for origin in origins:
        if not re.fullmatch(r"\*|null|[a-z][a-z0-9+.-]*://[^/*\s]+", origin):
            raise ValueError(f"{origin!r} is no origin; pass one like https://example.com, or *")

    async def check(request: Request) -> None:
        origin = request.headers.get("origin")
        if not (origin is None or origins & {"*", origin} or _is_own(origin, request)):
            raise HTTPException(403, f"pages of {origin[:200]} may not call this service; see --allow-origin")

    app.router.dependencies.append(Depends(check))
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=[*exposed, "Retry-After"],
        )


def _is_own(origin: str, request: Request) -> bool:
    """Unless we are mounted in a site, any name but loopback's may be a stranger's, pointed here."""
    host = request.headers.get("host", "")
    is_known = bool(request.scope.get("root_path")) or re.sub(r":\d+$", "", host) in _LOOPBACK
    return is_known and origin.partition("://")[2] == host
