"""Train a preset's head on a folder that holds images/ and masks/, and export the model."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from ifisl_fast.errors import ModelError
from ifisl_fast.models import export
from ifisl_fast.models.head_file import save_head
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.weights import backbone_weights

from .fit import fit
from .photos import read_photos
from .schedules import SCHEDULES


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m onnx_models.training", description=__doc__)
    parser.add_argument("preset", choices=SCHEDULES)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="the model to write (default: PRESET.onnx)")
    parser.add_argument("--steps", type=int, help="batches to learn from (default: the shipped head's)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--weights", type=Path, help="the backbone's file, in place of a download")
    options = parser.parse_args(arguments)
    schedule = SCHEDULES[options.preset]
    if options.steps is not None:
        schedule = replace(schedule, steps=options.steps)
    if min(schedule.steps, options.threads) < 1 or options.seed < 0:
        parser.error("--steps and --threads must be 1 or more, and --seed 0 or more")
    model = options.output or Path(f"{options.preset}.onnx")
    head = model.with_name(f"{model.stem}.head.safetensors")
    if model.exists() or head.exists():
        parser.error(f"{model} or {head} exists; remove it, or pass another --output")

    torch.set_num_threads(options.threads)
    recipe = read_recipe(options.preset)
    try:
        photos = read_photos(options.dataset)
        weights, _ = backbone_weights(recipe, options.weights)
        model.parent.mkdir(parents=True, exist_ok=True)
        save_head(head, recipe, *fit(recipe, weights, photos, schedule, options.seed))
        export(options.preset, model, weights=options.weights, head=head)
    except (ModelError, OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")
    print(f"Wrote {head} and {model}. Use it as ifisl_fast.Detector(model={str(model)!r}).")


if __name__ == "__main__":
    main()
