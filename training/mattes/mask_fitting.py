"""Fits the mask network: to maps, and to rounds of clicks on its own mistakes (Sofiiuk et al., 2021)."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ifisl_fast.export.architecture import MatteShape
from ifisl_fast.export.head import Layers
from ifisl_fast.export.mask_network import BACKBONE, CLUE_STRIDE, HARD_GAIN, mask_logits
from ifisl_fast.export.ops import Array, Weights

from ..fit import SAVING_STEPS, Tensors, descend, head_optimizers
from ..grounds import Random
from ..network import Backbone, NewLayers, as_tensor
from ..schedules import MatteRound
from ..torch_graph import TorchGraph, fast_floats
from .examples import UNKNOWN
from .mask_batches import MOST_CLICKS, Crop, Crops, Sets, draw_crop, with_next_click

LEARNING = r"layer[23].*"
CLICKED, CARRIED = (
    1,
    2,
)  # of each batch: crops with a first click, and crops of the batch before with one more


def run(
    shape: MatteShape, weights: Tensors, crops: Crops, layers: type[Layers] = Layers
) -> dict[str, Tensor]:
    with fast_floats():
        outputs = mask_logits(layers(TorchGraph(crops.images, crops.clues), weights), shape)
    return {role: output[..., 0] for role, output in outputs.items()}


def losses(outputs: Tensors, crops: Crops) -> dict[str, Tensor]:
    entropy = functional.binary_cross_entropy_with_logits
    logits, known = outputs["mask"], (crops.softness - float(UNKNOWN)).abs() > 100
    error = logits.sigmoid() - crops.alpha
    with torch.no_grad():
        stray = ((HARD_GAIN * logits).sigmoid() - crops.alpha).abs_().mul_(crops.judged)
    return {
        "mask": 5 * entropy(logits, crops.alpha, crops.weights),
        # Cross-entropy alone leaves a haze where it is in doubt.
        "alpha": 5 * (crops.weights * error.abs()).mean(),
        "softness": entropy(outputs["softness"], (crops.softness > UNKNOWN).float(), known.float()),
        "error": 2 * entropy(outputs["error"], functional.avg_pool2d(stray, CLUE_STRIDE)),
    }


def _worst_clicked(crops: list[Crop], logits: Tensor, random: Random) -> list[Crop]:
    """The crops with the deepest mistakes, each with the network's mask as its map, and one more click."""
    maps = functional.avg_pool2d(logits.detach().clamp(-8, 8), CLUE_STRIDE).numpy()
    clicked = [
        with_next_click(replace(crop, logits=mapped), random)
        for crop, mapped in zip(crops, maps, strict=True)
        if len(crop.clicks) < MOST_CLICKS
    ]
    return [crop for depth, crop in sorted(clicked, key=lambda pair: -pair[0])[:CARRIED] if depth > 0.5]


def fit_mask(
    shape: MatteShape, start: Weights, sets: Sets, plan: MatteRound, seed: int, checkpoint: Path
) -> dict[str, Array]:
    """`start` holds ResNet-18's folded tensors, and any of the network's own that it is to go on from."""
    backbone = Backbone({name: x for name, x in start.items() if re.match(BACKBONE, name)}, LEARNING)
    own = {name: as_tensor(x) for name, x in start.items() if not re.match(BACKBONE, name)}
    carried: list[Crop] = []

    def draw(random: Random) -> list[Crop]:
        return carried + [
            draw_crop(sets, random, clicked=n < CLICKED) for n in range(plan.batch - len(carried))
        ]

    torch.manual_seed(seed)
    with torch.no_grad():
        run(shape, made := backbone.weights() | own, Crops.of(draw(np.random.default_rng(seed))), NewLayers)
    own = {name: x.requires_grad_() for name, x in made.items() if not re.match(BACKBONE, name)}

    def backward(step: int) -> Tensors:
        if step % SAVING_STEPS == 0:  # a checkpoint does not hold them
            carried.clear()
        drawn = draw(random := np.random.default_rng((seed, step + 1)))
        crops = Crops.of(drawn)
        outputs = run(shape, backbone.weights() | own, crops)
        parts = losses(outputs, crops)
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_([*own.values(), *backbone.changes.values()], 2)
        carried[:] = _worst_clicked(drawn, outputs["mask"], random)
        return parts

    optimizers = [*head_optimizers(own, plan.rate), backbone.optimizer(plan.backbone_rate)]
    descend(backward, backbone.changes | own, optimizers, plan.steps, plan.cooling, checkpoint)
    return {name: x.detach().contiguous().numpy() for name, x in (backbone.weights() | own).items()}
