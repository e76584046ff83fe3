"""One file's turn in a run: its output, or why it has none."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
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


def by_photo(requests: Iterable[Request]) -> Iterator[list[Request]]:
    """Runs of requests that differ only in size, and so share a detection."""
    return (list(run) for _, run in groupby(requests, lambda request: request[:3]))


def attempt(work: Work, request: Request) -> Rendered | str:
    return attempt_sizes(work, [request])[0]


def attempt_sizes(work: Work, requests: Sequence[Request]) -> Sequence[Rendered | str]:
    """One of `by_photo`'s runs. Nothing that one file holds can end the run. A `Cutout` must describe."""
    source, suffix, hints, _ = requests[0]
    try:
        made = work(source, suffix, hints, [request.size for request in requests])
    except ImportError, ModelError:
        raise
    except Exception as error:
        made = f"{type(error).__name__}: {error}"
    geometry = None if isinstance(made, str) else made[0].geometry
    if isinstance(work.task, Cutout) and geometry and not geometry["bounds"]:
        made = "no object was found, so there is nothing to cut out"
    return [made] * len(requests) if isinstance(made, str) else made
