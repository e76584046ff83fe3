"""Grids of small pictures, drawn with Matplotlib: what `explain` and a notebook's preview are made of."""

from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from .cutout import cut_out
from .hints import NO_HINTS, Hints
from .images.picture import Picture, full_scale

if TYPE_CHECKING:
    from .result import Result

_PANEL_INCHES = 2.6
_SHOWN_SIDE = 512
_BOX = "#00e090"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
OBJECT, BACKGROUND = (213, 94, 0), (0, 114, 178)


class Geometry(Protocol):
    @property
    def confidence(self) -> float: ...
    @property
    def focus(self) -> tuple[float, float]: ...
    @property
    def boxes(self) -> Sequence[tuple[int, int, int, int]]: ...


class Panel(NamedTuple):
    title: str
    pixels: NDArray[Any]
    marks: Geometry | None = None
    hints: Hints = NO_HINTS


def preview_png(picture: Picture, saliency: NDArray[Any], geometry: Geometry) -> bytes:
    """The image with its boxes and focus, the map and the cut-out, side by side."""
    content = BytesIO()
    draw([output_panels(picture, saliency, geometry)], picture.size).savefig(content, format="png")
    return content.getvalue()


def output_panels(picture: Picture, saliency: NDArray[Any], geometry: Geometry) -> list[Panel]:
    saliency = sampled(saliency, *shown_shape(picture.size))
    photo = shown(picture, *saliency.shape)
    y, x = np.indices(saliency.shape) // max(1, max(saliency.shape) // 32)
    chequers = np.where((x + y) % 2, 0.8, 1.0)[..., None]
    return [
        Panel(f"Boxes and focus\nconfidence {geometry.confidence:.2f}", photo, geometry),
        Panel("Saliency", saliency),
        Panel("Cut-out", chequers + (photo - chequers) * saliency[..., None]),
    ]


def masked(result: Result) -> NDArray[Any]:
    """The photo, dimmed outside the map."""
    saliency = sampled(result.saliency, *shown_shape(result.size))
    return np.asarray(shown(result.picture, *saliency.shape) * (0.25 + 0.75 * saliency[..., None]))


def show_mask(axes: Axes, result: Result) -> None:
    """Draw the result's map and hints on the photo. The axes' coordinates are the photo's pixels."""
    _show(axes, Panel("", masked(result), hints=result.hints), result.size)


def shown_shape(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (max(1, round(side * _SHOWN_SIDE / max(size))) for side in size)
    return height, width


def sampled(pixels: NDArray[Any], height: int, width: int) -> NDArray[Any]:
    """The nearest pixels, which costs nothing on a huge image and suits labels too."""
    rows = ((np.arange(height) + 0.5) * (pixels.shape[0] / height)).astype(np.intp)
    columns = ((np.arange(width) + 0.5) * (pixels.shape[1] / width)).astype(np.intp)
    return np.asarray(pixels[rows[:, None], columns])


def shown(picture: Picture, height: int, width: int) -> NDArray[Any]:
    """The picture at this size, as RGB in 0..1 on white."""
    small = Picture.of(sampled(picture.pixels, height, width), icc=picture.icc).in_srgb()
    colour = cut_out(small, np.ones((height, width), np.float32), (255, 255, 255))
    return np.asarray(colour[..., :: -1 if picture.bgr else 1] / full_scale(colour.dtype))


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


def _mark(axes: Axes, geometry: Geometry) -> None:
    for x, y, width, height in geometry.boxes:
        axes.add_patch(Rectangle((x, y), width, height, fill=False, color=_BOX, linewidth=2))
    axes.plot(*geometry.focus, "o", color=_BOX, markeredgecolor="black", scalex=False, scaley=False)
