"""Fits the read-outs of faces and gaze to a finished model, whose other outputs stay as they are.

The network runs once on each picture. What it gives is kept in the work folder, so a stopped run goes on from
there.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm, trange

from ifisl_fast.atomic import replacing
from ifisl_fast.export.calibration import best_range
from ifisl_fast.export.head import Layers
from ifisl_fast.export.ops import Array, Filter
from ifisl_fast.export.read_outs import read_outs
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.recipe import Recipe

from .face_scenes import FacePhotos, FaceScenes
from .frozen import Frozen
from .gaze import gaze_views
from .muon import Muon
from .network import NewLayers
from .read_out_losses import face_loss, face_targets, gaze_loss
from .torch_graph import TorchGraph, fast_floats

Tensors = dict[str, Tensor]


@dataclass(frozen=True)
class Plan:
    scenes: int  # with faces
    views: int  # of each photo whose gaze is known
    steps: int


PLANS = {"fast": Plan(6000, 4, 2500), "quality": Plan(2500, 2, 900)}
_BATCH, _DROPOUT = (32, 6), (0.08, 0.3)  # of scenes, and of views, which are far fewer
_RATE, _DECAY, _GAZE_WEIGHT = 6e-3, 0.1, 3
# A large face's size is a rare value, which the least squared error would clip.
_FIXED_RANGES = {"faces.logits": [-10.0, 7.5]}


class _Measuring(TorchGraph):
    """Notes the 8-bit range of each convolution's output."""

    def __init__(self) -> None:
        super().__init__(torch.empty(0))
        self.ranges: dict[str, list[float]] = {}

    def conv(self, name: str, x: Tensor, kernel: Filter, *, relu: bool = True) -> Tensor:
        y = super().conv(name, x, kernel, relu=relu)
        self.ranges[name] = best_range(y.numpy())
        return y


def _seen(network: Frozen, examples: Iterable[tuple[Array, Array]]) -> Tensors:
    """Each picture's features in 8 bits, its map of heads, and its targets."""
    rows = [
        network(image[None]) | {"targets": torch.from_numpy(targets[None])}
        for image, targets in tqdm(examples, "features", mininterval=20)
    ]
    return {name: torch.cat([row[name] for row in rows]) for name in ("features", "heads", "targets")}


def _maps(network: Frozen, features: Tensor) -> Tensor:
    return network.decoded(features).permute(0, 3, 1, 2)


def _kept(file: Path, make: Callable[[], Tensors]) -> Tensors:
    if not file.exists():
        tensors = make()
        with replacing(file) as temporary:
            save_file(tensors, temporary)
    return load_file(file)


def _face_examples(photos: FacePhotos, side: int, count: int) -> Iterator[tuple[Array, Array]]:
    scenes = FaceScenes(photos, side, 0)
    for scene in (scenes.draw() for _ in range(count)):
        yield scene.pixels, face_targets(scene, side // 8)


def _fit(network: Frozen, faces: Tensors, gaze: Tensors, steps: int) -> Tensors:
    torch.manual_seed(0)
    ops = TorchGraph(torch.empty(0))
    weights: dict[str, torch.Tensor] = {}
    read_outs(NewLayers(ops, weights), _maps(network, faces["features"][:32]))
    hidden = {name: x for name, x in weights.items() if x.ndim > 1 and "logits" not in name}
    others = [x for name, x in weights.items() if name not in hidden]
    for tensor in weights.values():
        tensor.requires_grad_()
    optimizers = Muon(hidden.values(), _RATE, _DECAY), torch.optim.AdamW(others, _RATE, weight_decay=0)
    for step in trange(steps, mininterval=20):
        scenes, views = (
            torch.randint(len(s["targets"]), [n]) for s, n in zip((faces, gaze), _BATCH, strict=True)
        )
        features = _maps(network, torch.cat([faces["features"][scenes], gaze["features"][views]]))
        for part, share in zip(features.split(_BATCH), _DROPOUT, strict=True):
            functional.dropout2d(part, share, inplace=True)
        with fast_floats():
            outputs = read_outs(Layers(ops, weights), features)
        loss = face_loss(outputs["faces"][: len(scenes)], faces["targets"][scenes], faces["heads"][scenes])
        (
            loss + _GAZE_WEIGHT * gaze_loss(outputs["gaze"][len(scenes) :, ..., 0], gaze["targets"][views])
        ).backward()
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 20, 1 - step / steps)
            optimizer.step()
            optimizer.zero_grad()
    return {name: x.detach().contiguous() for name, x in weights.items()}


def with_read_outs(recipe: Recipe, trained: Trained, data: Path, work: Path) -> Trained:
    plan, network = PLANS[recipe.name], Frozen(trained.architecture, trained.tensors, trained.ranges)
    side = trained.architecture.side

    def kept(name: str, make: Callable[[], Tensors]) -> Tensors:
        return _kept(work / f"{recipe.name}-{network.checksum:08x}-{name}.safetensors", make)

    faces = kept("faces", lambda: _seen(network, _face_examples(FacePhotos(data, work), side, plan.scenes)))
    gaze = kept("gaze", lambda: _seen(network, gaze_views(data / "gaze", side, plan.views)))
    weights, ops = kept("read-outs", lambda: _fit(network, faces, gaze, plan.steps)), _Measuring()
    read_outs(Layers(ops, weights), _maps(network, torch.cat([s["features"][:100] for s in (faces, gaze)])))
    return replace(
        trained,
        tensors={**trained.tensors, **{name: x.numpy() for name, x in weights.items()}},
        ranges={**trained.ranges, **ops.ranges, **_FIXED_RANGES},
    )
