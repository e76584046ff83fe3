"""The HTTP service, and the review page (the `server` extra)."""

try:
    import fastapi  # noqa: F401
    import python_multipart  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'this needs {error.name}, of the `server` extra; in the checkout: pip install ".[server]"',
        name=error.name,
    ) from None

from .app import create_app

__all__ = ["create_app"]
