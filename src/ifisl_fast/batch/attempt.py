"""One file's turn in a run: its output, or why it has none."""

from pathlib import Path
from typing import NamedTuple

from ..compositing.limits import Size
from ..detection.hints import NO_HINTS, Hints
from ..errors import ModelError
from ..products.rendering import Cutout, Rendered
from .tasks import Work


class Request(NamedTuple):
    source: Path | bytes
    suffix: str
    """Names the output's format."""
    hints: Hints = NO_HINTS
    size: Size | None = None
    """In place of the task's."""


def attempt(work: Work, request: Request) -> Rendered | str:
    """Nothing that one file holds can end the run. A `Cutout` must be asked to describe."""
    try:
        rendered = work(*request)
    except ImportError, ModelError:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    geometry = None if isinstance(rendered, str) else rendered.geometry
    if isinstance(work.task, Cutout) and geometry and not geometry["bounds"]:
        return "no object was found, so there is nothing to cut out"
    return rendered
