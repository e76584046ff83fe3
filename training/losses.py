"""What the networks are asked to get right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .photos import Photo


@dataclass(frozen=True)
class Batch:
    images: Tensor  # uint8 [N, side, side, 3]
    masks: Tensor  # [N, 1, side, side], 0..1
    heads: Tensor
    mask_weights: Tensor  # [N]
    heads_weights: Tensor

    @classmethod
    def of(cls, scenes: Sequence[Photo]) -> Batch:
        def stack(field: str) -> Tensor:
            return torch.from_numpy(np.stack([getattr(scene, field) for scene in scenes]))

        masks, heads = (stack(field)[:, None].float().div_(255) for field in ("mask", "heads"))
        return cls(stack("pixels"), masks, heads, stack("mask_weight").float(), stack("heads_weight").float())


def _mean(x: Tensor) -> Tensor:
    return x.mean((1, 2, 3))


def overlap_loss(logits: Tensor, truth: Tensor, weights: Tensor | float = 1) -> Tensor:
    """For each scene, cross-entropy plus one minus IoU, which makes small objects count as much as large."""
    shares = logits.sigmoid()
    shared, total = _mean(weights * shares * truth), _mean(weights * (shares + truth))
    entropy = _mean(weights * functional.binary_cross_entropy_with_logits(logits, truth, reduction="none"))
    return entropy + 1 - (shared + 0.004) / (total - shared + 0.004)


def heads_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Dice's form of the overlap, which is least where the map has the cones' slopes too."""
    shares = logits.sigmoid()
    entropy = _mean(functional.binary_cross_entropy_with_logits(logits, truth, reduction="none"))
    return 3 * entropy + _mean((shares - truth) ** 2) / (_mean(shares**2 + truth**2) + 0.002)


def losses(outputs: Mapping[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    planes = {role: outputs[role].permute(0, 3, 1, 2) for role in ("objectness", "heads") if role in outputs}
    # The core enlarges the logits, so they are judged enlarged; and most of all near the outline.
    logits = functional.interpolate(planes["objectness"], scale_factor=2, mode="bilinear")
    nearby = functional.avg_pool2d(functional.avg_pool2d(batch.masks, 4), 3, 1, 1, count_include_pad=False)
    nearby = functional.interpolate(nearby, scale_factor=4, mode="bilinear")
    weights = 1 + 3 * (nearby - batch.masks).abs_()
    found = {"map": (overlap_loss(logits, batch.masks, weights) * batch.mask_weights).mean()}
    if "heads" in planes:
        truth = functional.avg_pool2d(batch.heads, 4)
        found["heads"] = 0.2 * (heads_loss(planes["heads"], truth) * batch.heads_weights).mean()
        chosen, wanted = (logits > 0).float(), (batch.masks > 0.5).float()
        iou = _mean(chosen * wanted) / _mean(torch.maximum(chosen, wanted)).clamp(min=1e-6)
        known = (batch.mask_weights > 0) | (batch.heads_weights > 0)  # a landscape has only the latter
        found["trust"] = 0.1 * functional.binary_cross_entropy(
            outputs["expected_iou"].flatten(), iou, known.float()
        )
    return found
