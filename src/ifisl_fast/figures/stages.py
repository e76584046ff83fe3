"""Every stage of a result in one figure, like the paper's figures 2 to 4."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ..compositing.preview import sampled, shown, shown_shape
from ..detection.result import Result
from .panels import BACKGROUND, OBJECT, Panel, draw, masked, output_panels

# More of Okabe and Ito's colours.
_RULES = {
    "local_consistency": (240, 228, 66),
    "feature_contrast": (0, 158, 115),
    "spatial_compactness": (204, 121, 167),
}


def figure(result: Result) -> Figure:
    """The priors; each round's samples, what each rule removed, and its map; any hints; the result."""
    stages = result.stages
    labels = sampled(stages.superpixels, *shown_shape(result.size))
    photo = shown(result.picture, *labels.shape)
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

    rows = [[Panel(f"{len(stages.smoothed)} superpixels", outlined)]]
    rows[0] += [
        Panel(f"{name.capitalize()} prior", stages.paint(prior)) for name, prior in stages.priors.items()
    ]
    legend = {"Object sample": OBJECT, "Background sample": BACKGROUND}
    for number, step in enumerate(stages.rounds, 1):
        weights = ", ".join(f"{name[0].upper()} {weight:.2f}" for name, weight in step.weights.items())
        positive, negative = step.samples > 0, step.samples < 0
        row = [
            Panel(
                f"Round {number}: coarse map\n{weights and 'weights: '}{weights}".strip(),
                stages.paint(step.coarse),
            ),
            Panel(
                f"Samples\n{positive.sum()} object, {negative.sum()} background",
                tinted((positive, OBJECT), (negative, BACKGROUND)),
            ),
        ]
        if step.removed:
            counts = ", ".join(f"{name.split('_')[0]} {gone.sum()}" for name, gone in step.removed.items())
            layers = [(gone, _RULES[name]) for name, gone in step.removed.items()]
            row.append(Panel(f"Removed by the rules\n{counts}", tinted(*layers)))
            legend |= {f"Removed: {name.replace('_', ' ')}": _RULES[name] for name in step.removed}
        rows.append([*row, Panel(f"Round {number}: result", stages.paint(step.saliency))])
    if result.hints or "hints" in stages.times:
        rows.append(_hint_panels(result))
    image, *outputs = output_panels(result.picture, result.saliency, result)
    rows.append([Panel("Smoothed", stages.paint(stages.smoothed)), *outputs, image])

    drawing = draw(rows, result.size, margin=0.6)
    handles = [Patch(color=f"#{bytes(colour).hex()}", label=label) for label, colour in legend.items()]
    drawing.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return drawing


def _hint_panels(result: Result) -> list[Panel]:
    """A stream's later frames have no hints of their own, but show what the earlier ones change."""
    plain, hints = result.refine(), result.hints
    before, after = (sampled(each.saliency, *shown_shape(result.size))[..., None] for each in (plain, result))
    colours = np.where(after > before, OBJECT, BACKGROUND) / 255
    counts = (
        f"{len(hints.keep)} to keep (+), {len(hints.remove)} to remove (x){', a box' if hints.box else ''}"
    )
    return [
        Panel(f"Without hints\nconfidence {plain.confidence:.2f}", masked(plain)),
        Panel(f"Hints\n{counts if hints else 'carried from earlier frames'}", masked(result), hints=hints),
        Panel("Added and removed\nby the hints", 1 + (colours - 1) * np.abs(after - before)),
    ]
