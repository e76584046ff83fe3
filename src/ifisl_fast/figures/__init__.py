"""Figures of a result, drawn with Matplotlib (the `plots` extra)."""

from ..errors import needing_extra

with needing_extra("plots"):
    import matplotlib  # noqa: F401
