"""All that a cut-out's options ask for, on one picture or on an animation's frames."""

from collections.abc import Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from ..images.picture import Picture
from .canvas import Canvas
from .cutout import Backdrop, cut_out
from .footprint import Alpha, Footprint, without_specks
from .limits import Allowance
from .shadow import cast_shadow


def composed(
    frames: Sequence[Picture],
    alphas: Sequence[Alpha],
    backdrop: Backdrop,
    canvas: Canvas | None,
    allowance: Allowance,
    *,
    shadow: bool,
    keep: Sequence[Sequence[float]],
) -> Iterator[NDArray[Any]]:
    """Each frame's cut-out. They share one place on the canvas, or the object would not move.

    `keep` are the points that a person marked, which are never in a speck.
    """
    if canvas is None:
        for frame, alpha in zip(frames, alphas, strict=True):
            pixels = cut_out(frame, alpha, backdrop)
            if shadow:
                cast_shadow(pixels, alpha)
            yield pixels
        return
    alphas = [without_specks(alpha, keep) for alpha in alphas]
    footprint = Footprint.of(alphas) or Footprint((0, 0, *frames[0].size))
    allowance.spend([canvas.size_around(footprint)] * len(frames))
    for frame, alpha in zip(frames, alphas, strict=True):
        yield canvas.draw(frame, alpha, backdrop, footprint, shadow)
