"""From the fitted networks to the file that the package holds: each activation gets its 8-bit range."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ifisl_fast.export import matte
from ifisl_fast.export.architecture import MatteShape
from ifisl_fast.export.calibration import calibrate
from ifisl_fast.export.graph import Graph
from ifisl_fast.export.mask_network import MOST_LOGIT
from ifisl_fast.export.matte import MatteNetwork
from ifisl_fast.export.ops import Array, Weights
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.building import shipped_training
from ifisl_fast.models.recipe import Recipe, read_recipe
from ifisl_fast.models.registry import EXTENDS

from .examples import stored_examples
from .mask_batches import Crops, Sets, draw_crop
from .rounds import edge_drawer, fitted

CALIBRATION_CROPS, CALIBRATION_BATCHES = 96, 8


def _ranges(
    role: str, shape: MatteShape, weights: Weights, samples: Iterable[Sequence[Array]]
) -> dict[str, list[float]]:
    graph = matte.assemble_matte(Graph(None), role, shape, weights)
    graph.inputs = {
        name: [1, f"{name}.height", f"{name}.width", sides[3]] for name, sides in graph.inputs.items()
    }
    return calibrate(graph, samples)


def finished_mask(shape: MatteShape, weights: Weights, sets: Sets) -> MatteNetwork:
    random = np.random.default_rng(0)
    crops = Crops.of([draw_crop(sets, random, clicked=n % 3 == 0) for n in range(CALIBRATION_CROPS)])
    ranges = _ranges("mask", shape, weights, zip(crops.images.numpy(), crops.clues.numpy(), strict=True))
    return MatteNetwork(
        weights, ranges | {name: [-MOST_LOGIT, MOST_LOGIT] for name in ranges if name.endswith("logits")}
    )


def with_mattes(recipe: Recipe, work: Path) -> Trained:
    """The fitted networks, with the shipped one of the preset that they extend."""
    mask = finished_mask(recipe.matte["mask"], fitted("mask", work), stored_examples(work))
    draw, weights = edge_drawer(recipe, work), fitted("edges", work)
    tiles = (
        x for seed in range(CALIBRATION_BATCHES) for x in draw(np.random.default_rng(seed)).clues.numpy()
    )
    # What overshoots is clipped anyway.
    edges = MatteNetwork(
        weights, _ranges("edges", recipe.matte["edges"], weights, zip(tiles)) | {"logits": [0, 1]}
    )
    return replace(shipped_training(read_recipe(EXTENDS[recipe.name])), mattes={"mask": mask, "edges": edges})
