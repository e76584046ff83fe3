"""Pictures of a result: every stage in one figure, like the paper's figures 2 to 4, and a small preview."""

from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from .cutout import cut_out
from .images.picture import Picture, full_scale

if TYPE_CHECKING:
    from .result import Result

_PANEL_INCHES = 2.6
_SHOWN_SIDE = 512
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_OBJECT, _BACKGROUND, _BOX = (213, 94, 0), (0, 114, 178), "#00e090"
_RULES = {
    "local_consistency": (240, 228, 66),
    "feature_contrast": (0, 158, 115),
    "spatial_compactness": (204, 121, 167),
}


class _Panel(NamedTuple):
    title: str
    pixels: NDArray[Any]
    boxes: bool = False


def figure(result: "Result") -> Figure:
    """The priors; each round's samples, what each rule removed, and its map; then the result."""
    stages = result.stages
    labels = _sampled(stages.superpixels, *_shown_shape(result))
    photo = _shown(result.picture, *labels.shape)
    edges = (np.diff(labels, axis=0, prepend=labels[:1]) != 0) | (
        np.diff(labels, axis=1, prepend=labels[:, :1]) != 0
    )
    outlined = np.where(edges[..., None], 0.4 * photo + 0.6, photo)

    def tinted(*layers: tuple[NDArray[Any], tuple[int, int, int]]) -> NDArray[Any]:
        grey = np.repeat(0.25 + 0.75 * photo.mean(axis=2, keepdims=True), 3, axis=2)
        for chosen, colour in layers:
            where = chosen[labels]
            grey[where] = 0.25 * grey[where] + 0.75 * np.divide(colour, 255)
        return grey

    rows = [[_Panel(f"{len(stages.smoothed)} superpixels", outlined)]]
    rows[0] += [
        _Panel(f"{name.capitalize()} prior", stages.paint(prior)) for name, prior in stages.priors.items()
    ]
    legend = {"Object sample": _OBJECT, "Background sample": _BACKGROUND}
    for number, step in enumerate(stages.rounds, 1):
        weights = ", ".join(f"{name[0].upper()} {weight:.2f}" for name, weight in step.weights.items())
        positive, negative = step.samples > 0, step.samples < 0
        row = [
            _Panel(
                f"Round {number}: coarse map\n{weights and 'weights: '}{weights}".strip(),
                stages.paint(step.coarse),
            ),
            _Panel(
                f"Samples\n{positive.sum()} object, {negative.sum()} background",
                tinted((positive, _OBJECT), (negative, _BACKGROUND)),
            ),
        ]
        if step.removed:
            counts = ", ".join(f"{name.split('_')[0]} {gone.sum()}" for name, gone in step.removed.items())
            layers = [(gone, _RULES[name]) for name, gone in step.removed.items()]
            row.append(_Panel(f"Removed by the rules\n{counts}", tinted(*layers)))
            legend |= {f"Removed: {name.replace('_', ' ')}": _RULES[name] for name in step.removed}
        rows.append([*row, _Panel(f"Round {number}: result", stages.paint(step.saliency))])
    image, *outputs = _outputs(result)
    rows.append([_Panel("Smoothed", stages.paint(stages.smoothed)), *outputs, image])

    drawing = _draw(rows, result, margin=0.6)
    handles = [Patch(color=f"#{bytes(colour).hex()}", label=label) for label, colour in legend.items()]
    drawing.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return drawing


def preview_png(result: "Result") -> bytes:
    """The image with its boxes and focus, the map and the cut-out, side by side."""
    content = BytesIO()
    _draw([_outputs(result)], result).savefig(content, format="png")
    return content.getvalue()


def _outputs(result: "Result") -> list[_Panel]:
    saliency = _sampled(result.saliency, *_shown_shape(result))
    photo = _shown(result.picture, *saliency.shape)
    y, x = np.indices(saliency.shape) // max(1, max(saliency.shape) // 32)
    chequers = np.where((x + y) % 2, 0.8, 1.0)[..., None]
    return [
        _Panel(f"Boxes and focus\nconfidence {result.confidence:.2f}", photo, boxes=True),
        _Panel("Saliency", saliency),
        _Panel("Cut-out", chequers + (photo - chequers) * saliency[..., None]),
    ]


def _shown_shape(result: "Result") -> tuple[int, int]:
    width, height = (max(1, round(side * _SHOWN_SIDE / max(result.size))) for side in result.size)
    return height, width


def _sampled(pixels: NDArray[Any], height: int, width: int) -> NDArray[Any]:
    """The nearest pixels, which costs nothing on a huge image and suits labels too."""
    rows = ((np.arange(height) + 0.5) * (pixels.shape[0] / height)).astype(np.intp)
    columns = ((np.arange(width) + 0.5) * (pixels.shape[1] / width)).astype(np.intp)
    return np.asarray(pixels[rows[:, None], columns])


def _shown(picture: Picture, height: int, width: int) -> NDArray[Any]:
    """The picture at this size, as RGB in 0..1 on white."""
    small = Picture.of(_sampled(picture.pixels, height, width))
    colour = cut_out(small, np.ones((height, width), np.float32), (255, 255, 255))
    return np.asarray(colour[..., :: -1 if picture.bgr else 1] / full_scale(colour.dtype))


def _draw(rows: list[list[_Panel]], result: "Result", margin: float = 0) -> Figure:
    width, height = result.size
    shape = float(np.clip(height / width, 0.25, 1.5))
    columns = max(map(len, rows))
    inches = columns * _PANEL_INCHES, len(rows) * (_PANEL_INCHES * shape + 0.45) + margin
    drawing = Figure(figsize=inches, dpi=110, layout="constrained")
    grid = drawing.add_gridspec(len(rows), columns)
    for row, panels in enumerate(rows):
        for column, panel in enumerate(panels):
            axes = drawing.add_subplot(grid[row, column], xticks=[], yticks=[])
            axes.set_title(panel.title, fontsize=9)
            axes.imshow(np.clip(panel.pixels, 0, 1), "gray", vmin=0, vmax=1, extent=(0, width, height, 0))
            if panel.boxes:
                _mark(axes, result)
    return drawing


def _mark(axes: Axes, result: "Result") -> None:
    for x, y, width, height in result.boxes:
        axes.add_patch(Rectangle((x, y), width, height, fill=False, color=_BOX, linewidth=2))
    axes.plot(*result.focus, "o", color=_BOX, markeredgecolor="black", scalex=False, scaley=False)
