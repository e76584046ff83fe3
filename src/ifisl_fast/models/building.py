"""From a model's name to the bytes of its ONNX file."""

import json
from pathlib import Path

from tqdm import tqdm

from ..errors import ModelError
from ..export.model_file import model_file
from .cache import DATA
from .calibration import calibrate, sample_photos
from .graph import Graph, Weights
from .head_file import load_head
from .int8 import Int8Graph, Ranges
from .network import network
from .recipe import Recipe, read_recipe
from .weights import backbone_weights


def build(name: str, precision: str, weights_file: Path | None, head_file: Path | None) -> bytes:
    recipe = read_recipe(name)
    if head_file and not recipe.head:
        raise ValueError(f"{name} has no head; pass one only for fast or quality")
    head, ranges = (
        load_head(head_file or DATA / name / "head.safetensors", recipe) if recipe.head else ({}, {})
    )
    weights, pinned = backbone_weights(recipe, weights_file)
    side = recipe.side if recipe.head else None
    # Progress is shown only on a terminal.
    with tqdm(desc=f"exporting {name}", total=2, disable=None, leave=False) as progress:
        try:
            if precision == "int8" and not recipe.head:
                ranges = _stored_ranges(name) if pinned else photo_ranges(recipe, weights)
            progress.update()
            graph = Int8Graph(side, ranges) if precision == "int8" else Graph(side)
            model = network(graph, recipe, weights, head).model()
        except KeyError as error:
            raise ModelError(
                f"{head_file or weights_file or recipe.source.repository} does not fit {name}: it has no "
                f"tensor {error.args[0]}. Pass the file that belongs to this model"
            ) from None
        progress.update()
    return model_file(
        model,
        preset=recipe.preset,
        backbone=recipe.backbone,
        precision=precision,
        input_side=recipe.side,
        input_fit="square" if recipe.head else "area",
        tuning=recipe.tuning,
    )


def photo_ranges(recipe: Recipe, weights: Weights) -> Ranges:
    """A headless model's ranges on the photos in the package."""
    return calibrate(network(Graph(None), recipe, weights, {}), sample_photos())


def _stored_ranges(name: str) -> Ranges:
    ranges: Ranges = json.loads((DATA / name / "ranges.json").read_bytes())
    return ranges
