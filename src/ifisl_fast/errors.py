"""The library's own exceptions. Bad arguments raise the built-in TypeError and ValueError."""

from collections.abc import Iterator
from contextlib import contextmanager


class ModelError(RuntimeError):
    """A model or its weights are missing, damaged, foreign or too new."""


class ImageError(ValueError):
    """An image file cannot be read."""


class MissingExtraError(ModuleNotFoundError):
    """A part of the library needs an extra that is not installed."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the imports of that extra's packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'in the checkout: pip install ".[{extra}]"'
        message = f"this needs the package {error.name}, of the extra `{extra}`; {remedy}"
        raise MissingExtraError(message, name=error.name) from None
