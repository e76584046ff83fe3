"""Fine-tunes a shipped model on a user's own images and masks."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ifisl_fast.evaluation import pairs, read_mask
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.building import build_trained, shipped_training
from ifisl_fast.models.recipe import Recipe
from ifisl_fast.models.registry import EXTENDS

from .collection import Collection
from .finishing import finish
from .fit import draw_batch, fit
from .frozen import Frozen
from .mattes.examples import store_photos, stored_examples
from .mattes.finishing import finished_mask
from .mattes.mask_fitting import fit_mask
from .network import Network
from .photos import Photo, save_photo
from .readers import read_rgb, shrunk
from .schedules import FINE_TUNING, MATTE_FINE_TUNING
from .sources import Source
from .teacher import Teacher

_SOURCE = Source("yours", reader="masks", role="photo", masks="authors", longest_side=640)


def _read(image: Path, mask: Path) -> Photo:
    pixels, truth = read_rgb(image), read_mask(mask)
    if truth.shape != pixels.shape[:2]:
        raise ValueError(
            f"{image} is {pixels.shape[1]} x {pixels.shape[0]}, but its mask is {truth.shape[1]} x "
            f"{truth.shape[0]}; save them at one size"
        )
    return shrunk(Photo.of(pixels, truth * np.uint8(255)), _SOURCE.longest_side)


def fine_tune(recipe: Recipe, dataset: Path, steps: int | None, seed: int) -> Trained:
    files, plan = pairs(dataset), FINE_TUNING[EXTENDS.get(recipe.name, recipe.name)]
    plan = replace(plan, steps=steps or plan.steps)
    shipped = shipped_training(recipe)
    network = Network(shipped.architecture, shipped.tensors, plan.learning)
    before = Frozen(shipped.architecture, shipped.tensors, shipped.ranges)
    with TemporaryDirectory() as work:
        folder = Path(work, "photos", _SOURCE.name)
        folder.mkdir(parents=True)
        for index, pair in enumerate(files):
            save_photo(folder / f"{index}.jpg", _read(*pair))
        photos = Collection([_SOURCE], Path(work), model_labels=False)
        fit(network, photos, plan, (seed,), Path(work, "checkpoint"), before)
        images = draw_batch(photos, shipped.architecture.side, replace(plan, batch=48), seed).images
        trained = finish(network, images)
        return _with_mask_network(recipe, trained, Path(work), steps, seed) if recipe.matte else trained


def _with_mask_network(recipe: Recipe, trained: Trained, work: Path, steps: int | None, seed: int) -> Trained:
    """It learns from the maps of the newly `trained` backbone. The edge network stays as it is."""
    store_photos(_SOURCE, Teacher(build_trained(recipe, trained, "int8")), work)
    shape, sets = recipe.matte["mask"], stored_examples(work)
    plan = replace(MATTE_FINE_TUNING, steps=steps or MATTE_FINE_TUNING.steps)
    weights = fit_mask(
        shape, shipped_training(recipe).mattes["mask"].weights, sets, plan, seed, work / "mask.checkpoint"
    )
    return replace(trained, mattes={"mask": finished_mask(shape, weights, sets)})
