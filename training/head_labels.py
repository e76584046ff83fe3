"""Heads for the photos that have none marked.

Only the heads of people, cats and dogs are marked in the sources. To the published DINOv2, any animal's head
looks much like those, so a small probe on its frozen features marks the rest.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from ifisl_fast.atomic import replacing
from ifisl_fast.export import dinov2
from ifisl_fast.export.architecture import Architecture
from ifisl_fast.export.ops import Array, Weights

from .collection import stored_photos
from .labelling import in_batches
from .losses import heads_loss
from .photos import Photo, label_path, read_photo, resize, save_label
from .sources import Source, spread
from .torch_graph import TorchGraph, fast_floats

ARCHITECTURE = Architecture("dinov2-small", 256, [11])
SCENES, STEPS = 2400, 1500
# The sources mark one head a photo, which makes the probe shy of the others. This raises its logits.
LENIENCE = 0.6


class Probe:
    def __init__(self, published: Weights) -> None:
        folded = dinov2.fold(published, ARCHITECTURE)
        self._backbone = {name: torch.tensor(values, dtype=torch.float32) for name, values in folded.items()}
        torch.manual_seed(0)
        self.layers = nn.Sequential(
            nn.Dropout2d(0.2),
            nn.Conv2d(dinov2.WIDTH, 16, 1),
            nn.Conv2d(16, 48, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(48, 4, 3, padding=1),
            nn.PixelShuffle(2),
        ).eval()

    @torch.no_grad()
    def features(self, images: Sequence[Array]) -> Tensor:
        batch = torch.from_numpy(np.stack([resize(image, *[ARCHITECTURE.side] * 2) for image in images]))
        with fast_floats():
            return dinov2.features(TorchGraph(batch), self._backbone, ARCHITECTURE)[0].float()

    def fit(self, scenes: Sequence[Photo]) -> None:
        features = torch.cat(
            [self.features([s.pixels for s in some]) for some in in_batches(scenes, "features")]
        )
        cells = 2 * features.shape[-1]
        truth = (
            torch.from_numpy(np.stack([resize(scene.heads, cells, cells) for scene in scenes]))[:, None] / 255
        )
        optimizer = torch.optim.AdamW(self.layers.train().parameters(), weight_decay=0.1)
        for step in trange(STEPS, desc="probe", mininterval=20):
            optimizer.param_groups[0]["lr"] = 3e-3 * (1 - step / STEPS)
            chosen = torch.randint(len(scenes), [24])
            heads_loss(self.layers(features[chosen]), truth[chosen]).mean().backward()
            optimizer.step()
            optimizer.zero_grad()
        self.layers.eval()


def _shown(source: Source, path: Path) -> Photo:
    photo = read_photo(path)
    if source.role != "cutout":
        return photo
    alpha = photo.mask / np.float32(255)
    return replace(
        photo, pixels=cv2.blendLinear(photo.pixels, np.full_like(photo.pixels, 255), alpha, 1 - alpha)
    )


def _scenes(sources: Sequence[Source], work: Path) -> list[Photo]:
    """Photos whose heads are known, alone and in mosaics, which make the heads small."""
    random, side = np.random.default_rng(0), ARCHITECTURE.side
    marked, headless = [], []
    for source in sources:
        paths = stored_photos(source, work)
        known = [(source, path) for path in paths if label_path(path, "heads").exists()]
        if known and source.role != "empty":
            marked.append(known)
        if source.headless:
            headless.append([(source, path) for path in paths if re.match(source.headless, path.name)])

    def tile(size: int) -> Photo:
        sets = marked if random.random() < 0.75 else headless
        chosen = sets[random.integers(len(sets))]
        photo = _shown(*chosen[random.integers(len(chosen))])
        window = random.uniform(0.75, 1, 2) * photo.shape
        photo = photo.cut(random.uniform(0, [0.5, 1]) * (photo.shape - window), window).resized(size, size)
        return photo.moved(lambda plane: cv2.flip(plane, 1)) if random.random() < 0.5 else photo

    def mosaic(count: int) -> Photo:
        rows = [[tile(side // count) for _ in range(count)] for _ in range(count)]
        planes = ("pixels", "mask", "heads")
        pixels, mask, heads = (
            np.vstack([np.hstack([getattr(t, p) for t in row]) for row in rows]) for p in planes
        )
        return Photo(pixels, mask, heads)

    return [mosaic(int(random.choice([1, 1, 1, 2, 2, 3]))) for _ in range(SCENES)]


@torch.no_grad()
def _mark(probe: Probe, source: Source, work: Path) -> None:
    wanted = spread(stored_photos(source, work), source.model_heads)
    for paths in in_batches([p for p in wanted if not label_path(p, "model-heads").exists()], source.name):
        photos = [_shown(source, path) for path in paths]
        maps = (probe.layers(probe.features([photo.pixels for photo in photos])) + LENIENCE).sigmoid().numpy()
        for path, photo, (cones,) in zip(paths, photos, maps, strict=True):
            save_label(
                path, "model-heads", np.maximum(photo.heads, np.uint8(255 * resize(cones, *photo.shape)))
            )


def label_heads(published: Weights, sources: Sequence[Source], work: Path) -> None:
    """`published` is DINOv2-small's tensors. The probe is fitted once, and kept in `work`."""
    probe, file = Probe(published), work / "head-probe.pt"
    if not file.exists():
        probe.fit(_scenes(sources, work))
        with replacing(file) as temporary:
            torch.save(probe.layers.state_dict(), temporary)
    probe.layers.load_state_dict(torch.load(file, weights_only=True))
    for source in sources:
        _mark(probe, source, work)
