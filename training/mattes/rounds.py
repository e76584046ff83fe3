"""Fits the mask network, and then the edge network. Each leaves its weights in the work folder."""

import re
from collections.abc import Callable
from pathlib import Path

from safetensors.numpy import load_file, save

from ifisl_fast.atomic import write
from ifisl_fast.export.ops import Array
from ifisl_fast.models.building import shipped_training
from ifisl_fast.models.recipe import Recipe, read_recipe

from ..grounds import Random
from ..schedules import MATTE_SCHEDULES
from .edge_batches import Tiles
from .edge_fitting import drawer, fit_edges
from .examples import COMPOSED, stored_examples
from .mask_fitting import fit_mask


def _file(role: str, work: Path) -> Path:
    return work / f"studio-{role}.safetensors"


def fitted(role: str, work: Path) -> dict[str, Array]:
    if not _file(role, work).exists():
        raise ValueError(f"{work} has no {role} network; run `fit studio` first")
    return load_file(_file(role, work))


def edge_drawer(recipe: Recipe, work: Path) -> Callable[[Random], Tiles]:
    files = stored_examples(work)[COMPOSED]
    return drawer(recipe.matte, fitted("mask", work), files, MATTE_SCHEDULES["edges"].batch)


def fit_mattes(recipe: Recipe, work: Path, seed: int) -> None:
    if not (file := _file("mask", work)).exists():
        # `fast` has already taught ImageNet's ResNet-18 about outlines.
        resnet = shipped_training(read_recipe("fast")).tensors
        start = {name: x for name, x in resnet.items() if re.match("conv1|layer[123]", name)}
        plan, checkpoint = MATTE_SCHEDULES["mask"], file.with_suffix(".checkpoint")
        write(
            file, save(fit_mask(recipe.matte["mask"], start, stored_examples(work), plan, seed, checkpoint))
        )
    if not (file := _file("edges", work)).exists():
        start = dict(shipped_training(recipe).mattes["edges"].weights)
        plan, checkpoint = MATTE_SCHEDULES["edges"], file.with_suffix(".checkpoint")
        write(
            file,
            save(fit_edges(recipe.matte["edges"], start, edge_drawer(recipe, work), plan, seed, checkpoint)),
        )
