"""Prunes a trained network, and distils the whole one into it. It learns lettering and graphics meanwhile."""

from pathlib import Path

import torch
from safetensors.numpy import load_file, save
from torch import Tensor
from torch.nn import functional

from ifisl_fast.atomic import write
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
from ..schedules import DISTILLING
from .lessons import Lessons, Material
from .pruning import pruned

MEASURED_SCENES = 192
CALIBRATION_BATCHES = 6


def _where_known(logits: Tensor, truth: Tensor) -> Tensor:
    known = truth.isfinite().float()
    return functional.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), known)


def _losses(outputs: Tensors, taught: Tensors, lessons: Lessons, feature_weight: float) -> dict[str, Tensor]:
    batch, marked = lessons.batch, len(lessons.faces)
    labelled = losses(outputs, batch)
    weights = lessons.taught[:, None, None, None]
    features = (outputs["features"].float() - taught["features"]).square() / taught[
        "features"
    ].square().mean()
    others = ({role: x[marked:] for role, x in each.items()} for each in (outputs, taught))
    return {
        "map": 0.6 * labelled["map"],
        "trust": labelled["trust"],
        "taught": 3 * (weights * divergence(outputs["objectness"], taught["objectness"])).mean(),
        "features": feature_weight * features.mean(),
        **framing_losses(outputs, taught),
        "faces": framing_losses(*others)["faces"],
        "marked": 0.004 * face_loss(outputs["faces"][:marked], lessons.faces, taught["heads"][:marked]),
        "lettering": 4 * _where_known(outputs["lettering"][..., 0], lessons.lettering),
        "graphic": 0.2 * _where_known(outputs["graphic"].flatten(), lessons.graphic),
    }


def distilled(recipe: Recipe, whole: Trained, material: Material, work: Path, seed: int) -> Trained:
    """The pruned and the distilled weights are kept in `work`, so a stopped run goes on from there."""
    plan, side, weights = DISTILLING[recipe.name], recipe.architecture.side, all_weights(recipe, whole)
    start, end = (work / f"{recipe.name}-{stage}.safetensors" for stage in ("pruned", "distilled"))
    if not start.exists():
        network = Network(whole.architecture, weights)
        batches = [material.draw(side, plan, seed, 0, n).batch for n in range(MEASURED_SCENES // plan.batch)]
        write(start, save(pruned(network, batches, plan.widths) | network.weights()[1]))
    if not end.exists():
        network = Network(recipe.architecture, load_file(start), plan.learning)
        teacher = Frozen(whole.architecture, weights, whole.ranges)
        torch.manual_seed(seed)
        network.complete(material.draw(side, plan, seed).batch.images)

        def backward(step: int) -> Tensors:
            lessons = material.draw(side, plan, seed, step + 1)
            taught = teacher(lessons.batch.images.numpy())
            taught["features"] = teacher.decoded(taught["features"])
            parts = _losses(network(lessons.batch.images), taught, lessons, plan.feature_weight)
            torch.stack(list(parts.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_(network.head.values(), 2)
            return parts

        optimizers = [
            *head_optimizers(network.head, plan.head_rate),
            network.backbone.optimizer(plan.backbone_rate),
        ]
        learned = network.backbone.changes | network.head
        descend(backward, learned, optimizers, plan.steps, plan.cooling, end.with_suffix(".checkpoint"))
        backbone, head = network.weights()
        write(end, save(backbone | head))
    typical = torch.cat(
        [material.draw(side, plan, seed, 1, n).batch.images for n in range(CALIBRATION_BATCHES)]
    )
    return finish(Network(recipe.architecture, load_file(end)), typical)
