"""A preset's rounds of training. Each leaves its weights in the work folder, and is then never run again."""

from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file, save

from ifisl_fast.atomic import write
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.building import published_backbone
from ifisl_fast.models.recipe import Recipe

from .collection import Collection
from .finishing import finish
from .fit import draw_batch, fit
from .network import Network
from .schedules import SCHEDULES
from .sources import read_sources

CALIBRATION_SCENES = 96


def _file(recipe: Recipe, work: Path, number: int) -> Path:
    return work / f"{recipe.name}-{number}.safetensors"


def after_round(recipe: Recipe, work: Path, number: int, learning: str = "") -> Network:
    """Round 0 is the published backbone, with no head."""
    assert recipe.architecture.head is not None
    # Lettering is learned later, with the distilling.
    architecture = replace(recipe.architecture, head=replace(recipe.architecture.head, lettering_width=0))
    if number == 0:
        return Network(architecture, published_backbone(recipe, architecture), learning)
    if not (file := _file(recipe, work, number)).exists():
        raise ValueError(f"{work} has no round {number} of {recipe.name}; run `fit {recipe.name}` first")
    return Network(architecture, load_file(file), learning)


def run_rounds(recipe: Recipe, work: Path, last: int | None, seed: int) -> None:
    for number, plan in enumerate(SCHEDULES[recipe.name][:last], 1):
        if not (file := _file(recipe, work, number)).exists():
            network = after_round(recipe, work, number - 1, plan.learning)
            photos = Collection(read_sources().values(), work, model_labels=plan.model_labels)
            fit(network, photos, plan, (seed, number), file.with_suffix(".checkpoint"))
            backbone, head = network.weights()
            write(file, save(backbone | head))


def finished(recipe: Recipe, work: Path, number: int | None) -> Trained:
    plans = SCHEDULES[recipe.name][:number]
    photos = Collection(read_sources().values(), work, model_labels=plans[-1].model_labels)
    batch = draw_batch(photos, recipe.architecture.side, replace(plans[-1], batch=CALIBRATION_SCENES), 0)
    return finish(after_round(recipe, work, len(plans)), batch.images)
