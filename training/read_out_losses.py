"""What the read-outs of faces and gaze are asked to get right."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ifisl_fast.export.ops import Array

from .face_scenes import Marked, faces_of

# The core undoes these, in cpp/src/framing/faces.cpp. They spread the boxes over the logits' 8-bit range.
_GAIN, _USUAL_SIZE = 4, 0.2
_CENTRE_PULL = 6, 8  # across and down; the core adds it to the gaze, in cpp/src/framing/gaze.cpp


def face_targets(scene: Marked, cells: int) -> Array:
    """For each cell: its five outputs, the weights of its place and of its size, and `complete`."""
    side, targets = len(scene.pixels), np.zeros((cells, cells, 8), np.float32)
    targets[..., 7] = (
        cv2.resize(np.float32(scene.complete), (cells, cells), interpolation=cv2.INTER_AREA) > 0.9
    )
    places = (np.stack(np.meshgrid(*[np.arange(cells)] * 2), -1) + 0.5) * side / cells
    for head, face in zip(scene.heads, faces_of(scene.heads), strict=True):
        middle, size, exact = head[:2], head[2:4], head[4]
        near = np.exp(-(((places - face) / np.maximum(0.17 * size, 0.55 * side / cells)) ** 2).sum(-1) / 2)
        near /= near.max()
        own = near > np.maximum(targets[..., 0], 0.02)
        targets[own, 0] = near[own]
        targets[own, 1:3] = _GAIN * (middle - places[own]) / size
        targets[own, 3:5] = _GAIN * np.log(size / side / _USUAL_SIZE)
        targets[own, 5:7] = (near[own] ** 2 / (near**2).sum())[:, None] * [1, exact]
        targets[own, 7] = 1
    return targets


def face_loss(votes: Tensor, targets: Tensor, heads: Tensor) -> Tensor:
    """Nothing is learned where the network itself sees a head that no one has marked."""
    logits, wanted = votes[..., 0], targets[..., 0]
    unseen = functional.max_pool2d(heads.permute(0, 3, 1, 2), 4, 2, 1)[:, 0] < -2
    weights = torch.maximum(targets[..., 7], unseen) * ((logits.sigmoid().detach() - wanted).abs() + 0.03)
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
    errors = functional.smooth_l1_loss(votes[..., 1:], targets[..., 1:5], reduction="none", beta=0.2)
    return (entropy + 1.5 * (errors * targets[..., [5, 5, 6, 6]]).sum()) / len(votes)


def gaze_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """Both are [N, H, W]."""
    off = ((torch.arange(logits.shape[1]) + 0.5) / logits.shape[1] - 0.5) ** 2
    pulled = logits - _CENTRE_PULL[0] * off - _CENTRE_PULL[1] * off[:, None]
    return functional.cross_entropy(pulled.flatten(1), shares.flatten(1))
