"""Grids of small pictures, drawn with Matplotlib."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from ..compositing.preview import MARK, on_chequers, sampled, shown, shown_shape
from ..detection.hints import NO_HINTS, Hints
from ..detection.result import Location, Result
from ..images import Picture

_PANEL_INCHES = 2.6
# Okabe and Ito's colours, which colour-blind readers can tell apart.
OBJECT, BACKGROUND = (213, 94, 0), (0, 114, 178)


class Panel(NamedTuple):
    title: str
    pixels: NDArray[Any]
    marks: Location | None = None
    hints: Hints = NO_HINTS


def output_panels(picture: Picture, saliency: NDArray[Any], geometry: Location) -> list[Panel]:
    saliency = sampled(saliency, *shown_shape(picture.size))
    photo = shown(picture, *saliency.shape)
    return [
        Panel(f"Boxes and focus\nconfidence {geometry.confidence:.2f}", photo, geometry),
        Panel("Saliency", saliency),
        Panel("Cut-out", on_chequers(photo, saliency)),
    ]


def masked(result: Result) -> NDArray[Any]:
    """The photo, dimmed outside the map."""
    saliency = sampled(result.saliency, *shown_shape(result.size))
    return np.asarray(shown(result.picture, *saliency.shape) * (0.25 + 0.75 * saliency[..., None]))


def draw(rows: list[list[Panel]], size: tuple[int, int], margin: float = 0) -> Figure:
    width, height = size
    shape = float(np.clip(height / width, 0.25, 1.5))
    columns = max(map(len, rows))
    inches = columns * _PANEL_INCHES, len(rows) * (_PANEL_INCHES * shape + 0.45) + margin
    drawing = Figure(figsize=inches, dpi=110, layout="constrained")
    grid = drawing.add_gridspec(len(rows), columns)
    for row, panels in enumerate(rows):
        for column, panel in enumerate(panels):
            _show(drawing.add_subplot(grid[row, column], xticks=[], yticks=[]), panel, size)
    return drawing


def _show(axes: Axes, panel: Panel, size: tuple[int, int]) -> None:
    width, height = size
    axes.set_title(panel.title, fontsize=9)
    axes.imshow(np.clip(panel.pixels, 0, 1), "gray", vmin=0, vmax=1, extent=(0, width, height, 0))
    axes.autoscale(False)
    if panel.marks:
        _mark(axes, panel.marks)
    _mark_hints(axes, panel.hints)


def _mark_hints(axes: Axes, hints: Hints) -> None:
    for points, marker, colour in ((hints.keep, "P", OBJECT), (hints.remove, "X", BACKGROUND)):
        if points:
            face = f"#{bytes(colour).hex()}"
            axes.plot(*zip(*points, strict=True), marker, color=face, markeredgecolor="white", markersize=9)
    if hints.box:
        x, y, width, height = hints.box
        axes.add_patch(
            Rectangle((x, y), width, height, fill=False, color="white", linestyle="--", linewidth=2)
        )


def _mark(axes: Axes, geometry: Location) -> None:
    for x, y, width, height in geometry.boxes:
        axes.add_patch(Rectangle((x, y), width, height, fill=False, color=MARK, linewidth=2))
    axes.plot(*geometry.focus, "o", color=MARK, markeredgecolor="black", scalex=False, scaley=False)
