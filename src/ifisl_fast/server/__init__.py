"""The HTTP service, and the review page (the `server` extra)."""

from ..errors import needing_extra

with needing_extra("server"):
    import python_multipart  # noqa: F401 (which FastAPI would miss only at the first form)

    from .app import create_app

__all__ = ["create_app"]
