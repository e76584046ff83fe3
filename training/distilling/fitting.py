"""Prunes a trained network, and distils the whole one into it. It learns lettering and graphics meanwhile."""

import re
from pathlib import Path

import torch
from safetensors.numpy import load_file, save
from torch import Tensor
from torch.nn import functional

from ifisl_fast.atomic import write
from ifisl_fast.export.read_outs import NAMES as READ_OUTS
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.building import all_weights
from ifisl_fast.models.recipe import Recipe

from ..finishing import finish
from ..fit import Tensors, descend, head_optimizers
from ..frozen import Frozen
from ..imitation import divergence, framing_losses
from ..losses import losses
from ..network import Network
from ..read_out_losses import face_loss
from ..schedules import DISTILLING, Distilling
from .lessons import Lessons, Material
from .pruning import pruned

NEW_RATE = 4e-3  # for the layers that the whole network lacks
MEASURED_SCENES = 192
CALIBRATION_BATCHES = 8


def _where_known(logits: Tensor, truth: Tensor) -> Tensor:
    known = truth.isfinite().float()
    return functional.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), known)


def _losses(outputs: Tensors, taught: Tensors, lessons: Lessons, feature_weight: float) -> dict[str, Tensor]:
    batch, marked = lessons.batch, len(lessons.faces)
    labelled = losses(outputs, batch)
    weights = lessons.taught[:, None, None, None]
    parts = {
        "map": 0.6 * labelled["map"],
        "trust": labelled["trust"],
        "taught": 3 * (weights * divergence(outputs["objectness"], taught["objectness"])).mean(),
        **framing_losses(
            outputs, {role: x for role, x in taught.items() if role != "lettering" and role != "graphic"}
        ),
        "lettering": 4 * _where_known(outputs["lettering"][..., 0], lessons.lettering),
        "graphic": 0.2 * _where_known(outputs["graphic"].flatten(), lessons.graphic),
    }
    if feature_weight:
        error = (outputs["features"].float() - taught["features"]).square().mean()
        parts["features"] = feature_weight * error / taught["features"].square().mean()
    if marked:
        parts |= framing_losses(*({"faces": each["faces"][marked:]} for each in (outputs, taught)))
        parts["marked"] = 0.004 * face_loss(
            outputs["faces"][:marked], lessons.faces, taught["heads"][:marked]
        )
    return parts


def distilled(recipe: Recipe, trained: Trained, material: Material, work: Path, seed: int) -> Trained:
    for number, plan in enumerate(DISTILLING[recipe.name]):
        trained = _round(recipe, trained, plan, material, work / f"{recipe.name}-{number}", seed + number)
    return trained


def _round(
    recipe: Recipe, whole: Trained, plan: Distilling, material: Material, stem: Path, seed: int
) -> Trained:
    """The pruned and the distilled weights are kept beside `stem`, so a stopped run goes on from there."""
    side, weights = recipe.architecture.side, all_weights(recipe, whole)
    start, end = (Path(f"{stem}-{stage}.safetensors") for stage in ("pruned", "distilled"))
    if plan.widths and not start.exists():
        network = Network(whole.architecture, weights)
        batches = [material.draw(side, plan, seed, 0, n).batch for n in range(MEASURED_SCENES // plan.batch)]
        write(start, save(pruned(network, batches, plan.widths) | network.weights()[1]))
    if not end.exists():
        network = Network(recipe.architecture, load_file(start) if plan.widths else weights, plan.learning)
        teacher = Frozen(whole.architecture, weights, whole.ranges)
        torch.manual_seed(seed)
        network.complete(material.draw(side, plan, seed).batch.images)

        def backward(step: int) -> Tensors:
            lessons = material.draw(side, plan, seed, step + 1)
            taught = teacher(lessons.batch.images.numpy())
            outputs = network(lessons.batch.images, maps=None if plan.learning else teacher.maps(taught))
            taught["features"] = teacher.decoded(taught["features"])
            parts = _losses(outputs, taught, lessons, plan.feature_weight)
            torch.stack(list(parts.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_(network.head.values(), 2)
            return parts

        new = {name: x for name, x in network.head.items() if name not in weights}
        # On the same features, faces and gaze have nothing to learn.
        old = {
            n: x
            for n, x in network.head.items()
            if n in weights and (plan.learning or not re.match(READ_OUTS, n))
        }
        for name in network.head.keys() - new.keys() - old.keys():
            network.head[name].requires_grad_(False)
        optimizers = head_optimizers(old, plan.head_rate) + (head_optimizers(new, NEW_RATE) if new else [])
        optimizers += [network.backbone.optimizer(plan.backbone_rate)] if plan.learning else []
        learned = network.backbone.changes | network.head
        descend(backward, learned, optimizers, plan.steps, plan.cooling, end.with_suffix(".checkpoint"))
        backbone, head = network.weights()
        write(end, save(backbone | head))
    typical = torch.cat(
        [material.draw(side, plan, seed, 1, n).batch.images for n in range(CALIBRATION_BATCHES)]
    )
    return finish(Network(recipe.architecture, load_file(end)), typical)
