"""The library's own exceptions. Bad arguments raise the built-in TypeError and ValueError."""


class ModelError(RuntimeError):
    """A model or its weights are missing, damaged, foreign or too new."""


class ImageError(ValueError):
    """An image file cannot be read."""
