"""Fine-tune a preset on your own masks, or train the shipped models from their sources."""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import torch

from ifisl_fast.atomic import write
from ifisl_fast.errors import ModelError
from ifisl_fast.export.trained import read_trained, serialized
from ifisl_fast.models import cached_model
from ifisl_fast.models.building import build_trained, photo_ranges
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.registry import EXTENDS
from ifisl_fast.models.weights import backbone_weights

from .collection import Collection
from .distilling.fitting import distilled
from .distilling.lessons import Material
from .face_scenes import FacePhotos
from .fine_tuning import fine_tune
from .finishing import ship
from .head_labels import label_heads
from .labelling import label_masks
from .mattes.examples import store_photos, store_scenes
from .mattes.finishing import with_mattes
from .mattes.rounds import fit_mattes
from .mattes.scenes import Composer
from .read_outs import with_read_outs
from .readers import prepare
from .rounds import finished, run_rounds
from .schedules import DISTILLING, SCHEDULES, TEACHER
from .sources import distilling_sources, matte_sources, read_sources
from .teacher import Teacher
from .typesetting import find_fonts

MODELS = Path(__file__).parents[1] / "onnx_models"


def _fine_tune(options: argparse.Namespace) -> None:
    """fine-tune a preset on a folder that holds images/ and masks/"""
    recipe, model = read_recipe(options.preset), options.output or Path(f"{options.preset}.onnx")
    head = model.with_name(f"{model.stem}.head.safetensors")
    if model.exists() or head.exists():
        raise ValueError(f"{model} or {head} exists; remove it, or pass another --output")
    model.parent.mkdir(parents=True, exist_ok=True)
    trained = fine_tune(recipe, options.dataset, options.steps, options.seed)
    write(head, serialized(trained))
    write(model, build_trained(recipe, trained, "int8"))
    print(f"Wrote {head} and {model}. Use it as ifisl_fast.Detector(model={str(model)!r}).")


def _prepare(options: argparse.Namespace) -> None:
    """store the sets of sources.toml at a size that suits training"""
    for source in read_sources().values():
        prepare(source, options.data, options.work)


def _fit(options: argparse.Namespace) -> None:
    """train a preset, or go on where a run stopped"""
    recipe = read_recipe(options.preset)
    if recipe.matte:
        fit_mattes(recipe, options.work, options.seed)
    else:
        run_rounds(recipe, options.work, options.round, options.seed)


def _label(options: argparse.Namespace) -> None:
    """label the photos that lack masks or heads; needs the first round of the teacher"""
    recipe, sources = read_recipe(TEACHER), list(read_sources().values())
    teacher = Teacher(build_trained(recipe, finished(recipe, options.work, 1), "float"))
    label_heads(backbone_weights(recipe, None)[0], sources, options.work)
    for source in sources:
        if source.masks != "authors":
            label_masks(teacher, source, options.work)


def _matte_examples(options: argparse.Namespace) -> None:
    """label the photos and compose the scenes that `fit studio` learns from"""
    teacher = Teacher(cached_model(TEACHER).read_bytes())
    for source in matte_sources().values():
        prepare(source, options.data, options.work)
        if source.masks != "authors":
            label_masks(teacher, source, options.work)
        if source.role in ("photo", "portrait"):
            store_photos(source, teacher, options.work)
    composer = Composer(Collection(matte_sources().values(), options.work, model_labels=True), options.mattes)
    store_scenes(composer, teacher, options.work, options.count, options.seed)


def _read_outs(options: argparse.Namespace) -> None:
    """teach a fitted preset faces and gaze, and write its head for `distil`"""
    recipe = read_recipe(options.preset)
    trained = with_read_outs(
        recipe, finished(recipe, options.work, options.round), options.data, options.work
    )
    write(path := options.work / f"{recipe.name}.head.safetensors", serialized(trained))
    print(path)


def _distil(options: argparse.Namespace) -> None:
    """prune a preset's head, teach it lettering and all that it knew, and put it into onnx_models/"""
    recipe, whole, sources = read_recipe(options.preset), read_trained(options.head), distilling_sources()
    teacher = Teacher(cached_model(TEACHER).read_bytes())
    for source in sources.values():
        prepare(source, options.data, options.work)
        if source.masks != "authors":
            label_masks(teacher, source, options.work)
    photos = Collection(sources.values(), options.work, model_labels=True)
    faces = (
        FacePhotos(options.data, options.work)
        if any(plan.faces for plan in DISTILLING[recipe.name])
        else None
    )
    material = Material(photos, faces, find_fonts(options.fonts))
    print(ship(recipe, distilled(recipe, whole, material, options.work, options.seed), MODELS))


def _export_studio(options: argparse.Namespace) -> None:
    """put `studio` into onnx_models/: the `quality` that is there, and the fitted mask and edge networks"""
    recipe = read_recipe("studio")
    print(ship(recipe, with_mattes(recipe, options.work), MODELS))


def _vgg_ranges(_: argparse.Namespace) -> None:
    """measure VGG16's 8-bit ranges again, into onnx_models/"""
    recipe = read_recipe("vgg16")
    ranges = photo_ranges(recipe, backbone_weights(recipe, None)[0])
    write(MODELS / recipe.name / "ranges.json", (json.dumps(ranges).replace("], ", "],\n ") + "\n").encode())


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return number


_ARGUMENTS: dict[str, dict[str, Any]] = {
    "preset": {"choices": [*SCHEDULES, *EXTENDS]},
    "dataset": {"type": Path},
    "data": {"type": Path, "help": "holds a folder for each set"},
    "mattes": {"type": Path, "help": "a dataset whose masks are true alphas; every second one is used"},
    "head": {"type": Path, "help": "the unpruned network, as `read-outs` writes it"},
    "fonts": {"type": Path, "help": "a folder of fonts, such as /usr/share/fonts"},
    "work": {"type": Path, "help": "holds the stored photos, labels and checkpoints"},
    "-o --output": {"type": Path, "help": "the model to write (default: PRESET.onnx)"},
    "--steps": {"type": _at_least(1), "help": "batches to learn from"},
    "--round": {"type": _at_least(1), "help": "stop at this round (default: the last)"},
    "--count": {"type": _at_least(1), "default": 1800, "help": "scenes to compose"},
    "--seed": {"type": _at_least(0), "default": 0},
}
_COMMANDS = {
    _fine_tune: ["preset", "dataset", "-o --output", "--steps", "--seed"],
    _prepare: ["data", "work"],
    _fit: ["preset", "work", "--round", "--seed"],
    _label: ["work"],
    _matte_examples: ["data", "mattes", "work", "--count", "--seed"],
    _read_outs: ["preset", "data", "work", "--round"],
    _distil: ["preset", "head", "data", "fonts", "work", "--seed"],
    _export_studio: ["work"],
    _vgg_ranges: [],
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for run, names in _COMMANDS.items():
        command = commands.add_parser(run.__name__[1:].replace("_", "-"), help=run.__doc__)
        command.set_defaults(run=run)
        for name in names:
            command.add_argument(*name.split(), **_ARGUMENTS[name])
        command.add_argument("--threads", type=_at_least(1), default=1)
    options = parser.parse_args(arguments)
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(options.threads)
    try:
        options.run(options)
    except (ModelError, OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
