"""What each stage adds and costs, and the paper's parameter sweeps."""

import argparse
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ifisl_fast import _core, models
from ifisl_fast.detection import settings
from ifisl_fast.detection.hints import Hints
from ifisl_fast.runtime.sessions import Model
from reference import classifiers, ifisl, pipeline
from reference.resampling import Array

from .clicks import box_around, iou, session
from .tables import milliseconds, print_table
from .variants import Variant, Variants, labelled, open_network, score_functions

RULES = ("local_consistency", "feature_contrast", "spatial_compactness")
NO_RULES = dict.fromkeys(RULES, False)
CUES = ("spectral_cue", "colour_cue", "straddling_cue", "edge_cue", "location_cue")

PAPER: dict[str, Variant] = {
    "the preset": {},
    **{f"without {rule}": {rule: False} for rule in RULES},
    "without all three rules": NO_RULES,
    "without smoothing": {"smoothing": False},
    "without the classifier": {"classifier_weight": 0, "rounds": 1},
    "without objectness": {"objectness_weight": 0},
    **{f"without {cue}": {cue: 0} for cue in CUES},
    "hard labels, as printed": {"decision_slope": 0, "sharpness": 1},
    "theta = 0.1 throughout, as printed": dict.fromkeys(
        ("prior_theta", "rule_theta", "smoothing_theta"), 0.1
    ),
    "equal prior weights, as printed": {"objectness_weight": 1},
    "eq. 9 without its power": {"feedback_sharpness": 1},
    "with refinement": {"refinement": True, "refinement_radius": 5},
}
ATTENTION: dict[str, Variant] = {
    "the preset": {},
    "without all three rules": NO_RULES,
    "without the classifier": {"classifier_weight": 0, "rounds": 1},
    "without feedback (1 round)": {"rounds": 1},
    "without smoothing": {"smoothing": False},
    "without refinement": {"refinement": False},
    "without the background and contrast priors": {"background_weight": 0, "contrast_weight": 0},
    "without objectness": {"objectness_weight": 0, "detail_weight": 0},
    "without the random walk": {"spread_steps": 0},
    "without the pull to the centre": {"centre_pull": 0},
    "without colour": {"deep_weight": 1},
    "the coarse map alone": {"classifier_weight": 0, "rounds": 1, "smoothing": False},
    "objectness alone": {"detail_weight": 1},
}
SWEEPS = {
    "rounds": (1, 2, 3, 4, 6),
    "superpixels": (100, 200, 300, 400, 500),
    "sample_margin": (0.1, 0.2, 0.3, 0.35, 0.5),
    "isolation_threshold": (0.2, 0.4, 0.6, 0.8, 1),
    "compactness_radius": (0.2, 0.3, 0.4, 0.5, 0.6),
}
LOOP: Variant = {"classifier_weight": 0.5, "smoothing": True}
LEARNED: dict[str, Variant] = {
    "the preset": {},
    "without the lift": {"head_lift": 0},
    "without refinement": {"refinement": False},
    "with the classifier": {"classifier_weight": 0.5},
    "with smoothing": {"smoothing": True},
    "with the whole loop": LOOP,
    "with the loop, but no rules": {**LOOP, **NO_RULES},
    "with the loop and feedback (4 rounds)": {**LOOP, "rounds": 4},
}
HINTS: dict[str, Variant] = {
    "hints without deep features": {"hint_feature_weight": 0},
    "hints without colour": {"hint_colour_weight": 0},
    "hints without paths": {"hint_path_weight": 0},
    "hints on 140 regions": {"hint_superpixels": 140},
}


def stages_of(network: Model) -> dict[str, Variant]:
    outputs = network.info.outputs
    return LEARNED if "objectness" in outputs else ATTENTION if "attention" in outputs else PAPER


def ablate(network: Model, dataset: Path) -> None:
    variants = Variants(network, stages_of(network))
    rows = [
        [
            name,
            f"{s.max_f:.3f}",
            f"{s.mae:.3f}",
            f"{s.boundary_f:.3f}",
            milliseconds(variants.core_seconds(name)),
        ]
        for name, s in score_functions(dataset, variants, boundary=True).items()
    ]
    print_table(
        f"{network.info.backbone} on {dataset.name}", ["", "max F", "MAE", "boundary F", "core, ms"], rows
    )


def ablate_hints(network: Model, dataset: Path) -> None:
    variants = Variants(network, stages_of(network) | HINTS)
    scores: dict[str, list[list[float]]] = {}
    for image, truth in labelled(dataset):
        for name, solve in variants.solvers(image).items():

            def mask(*hints: object, solve: Callable[[Hints], Array] = solve) -> Array:
                return solve(Hints.of(*hints)) > 127

            none, one, _, three = islice(session(mask(), truth, mask), 4)
            scores.setdefault(name, []).append(
                [none, one, three, iou(mask((), (), box_around(truth)), truth)]
            )
    rows = [[name, *(f"{x:.3f}" for x in np.mean(each, axis=0))] for name, each in scores.items()]
    header = ["IoU", "no hints", "one click", "three clicks", "a box"]
    print_table(f"{network.info.backbone} on {dataset.name}, with hints", header, rows)


def sweep(network: Model, dataset: Path) -> None:
    variants = {f"{name}={value}": {name: value} for name, values in SWEEPS.items() for value in values}
    scores = score_functions(dataset, Variants(network, variants))

    def cell(name: str, value: float) -> str:
        summary = scores[f"{name}={value}"]
        return f"{value}: {summary.max_f:.3f} / {summary.mae:.3f}"

    rows = [[f"`{name}`", *(cell(name, value) for value in values)] for name, values in SWEEPS.items()]
    print_table("Sweeps", ["value: max F / MAE", *[""] * 5], rows)


def swap_classifiers(network: Model, dataset: Path) -> None:
    p = SimpleNamespace(**settings.values_of(network.info.parameters("ifisl", {})))
    choices = {
        "SVM": ifisl.svm,
        "decision tree": classifiers.decision_tree,
        "dictionary": classifiers.dictionary,
    }

    def detect(image: Array) -> dict[str, Array]:
        maps = pipeline.detect(
            image,
            lambda pixels: network.run(0, {"image": pixels}, _core.default_threads()),
            network.info.input_side,
            p,
            tuple(choices.values()),
            square=not network.info.keeps_aspect,
        )
        return dict(zip(choices, maps, strict=True))

    rows = [[name, f"{s.max_f:.3f}", f"{s.mae:.3f}"] for name, s in score_functions(dataset, detect).items()]
    print_table("Classifiers, in the reference", ["", "max F", "MAE"], rows)


def main() -> None:
    parts = {"stages": ablate, "hints": ablate_hints, "sweeps": sweep, "classifiers": swap_classifiers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=models.NAMES)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", help="by default, stages and hints; for VGG, all")
    options = parser.parse_args()
    network = open_network(options.model)
    for part in options.only or (parts if stages_of(network) is PAPER else ["stages", "hints"]):
        parts[part](network, options.dataset)


if __name__ == "__main__":
    main()
