"""Fits a head, and the projection of the features, on a frozen backbone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from ifisl_fast.models.calibration import calibrate
from ifisl_fast.models.graph import Array, Graph, Weights
from ifisl_fast.models.int8 import Ranges
from ifisl_fast.models.network import features, network, projected_level
from ifisl_fast.models.recipe import Recipe

from .layers import Head
from .muon import Muon
from .pool import Pool
from .scenes import Scenes
from .schedules import Schedule

BATCH = 24
POOL = 8000
PROJECTED_CHANNELS = 32
LEARNING_RATE = 7e-3
WEIGHT_DECAY = 0.1


def loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Cross-entropy plus one minus IoU, which makes small objects count as much as large ones."""
    maps = logits.sigmoid()
    shared, total = (maps * masks).mean((1, 2, 3)), (maps + masks).mean((1, 2, 3))
    iou = (shared + 0.005) / (total - shared + 0.005)
    return functional.binary_cross_entropy_with_logits(logits, masks) + 1 - iou.mean()


def projection(maps: Tensor) -> dict[str, Array]:
    """The first principal components of `maps` [N, C, H, W], as a convolution, with total variance 1."""
    cells = maps.permute(1, 0, 2, 3).flatten(1).double()
    variances, axes = torch.linalg.eigh(cells.cov())
    weight = axes[:, -PROJECTED_CHANNELS:].flip(1).T / variances[-PROJECTED_CHANNELS:].sum().sqrt()
    return {
        "projection.weight": weight[:, :, None, None].numpy(),
        "projection.bias": -(weight @ cells.mean(1)).numpy(),
    }


def optimize(head: Head, pool: Pool, scenes: Scenes, schedule: Schedule, seed: int) -> None:
    """Each step adds fresh scenes to the pool, and learns from a random batch of it."""
    random = np.random.default_rng(seed)
    pixels, _, maps = pool.batch(np.arange(2))
    head(pixels, maps)
    hidden = [p for p in head.layers[:-1].parameters() if p.ndim > 1]
    others = [p for p in head.parameters() if all(p is not q for q in hidden)]
    optimizers = (
        Muon(hidden, LEARNING_RATE, WEIGHT_DECAY),
        torch.optim.AdamW(others, LEARNING_RATE, weight_decay=0),
    )
    # Without hardware for it, bfloat16 is many times slower than float32.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    progress = trange(schedule.steps, desc="training", mininterval=5)
    for step in progress:
        pool.extend(scenes.draw() for _ in range(schedule.fresh_scenes))
        pixels, masks, maps = pool.batch(random.integers(len(pool), size=BATCH), dtype)
        with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
            logits = head(pixels, maps)
        error = loss(logits.float(), masks)
        head.zero_grad()
        error.backward()
        rate = min((step + 1) / 30, 1, 2 * (1 - step / schedule.steps))  # warm up, hold, then fall to zero
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * rate
            with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
                optimizer.step()
        progress.set_postfix(loss=f"{error.item():.3f}", refresh=False)


def fit(
    recipe: Recipe, weights: Weights, photos: Sequence[Array], schedule: Schedule, seed: int
) -> tuple[Weights, Ranges]:
    """The head's weights, and the ranges of all the model's activations."""
    assert recipe.head is not None
    torch.manual_seed(seed)
    scenes = Scenes(photos, recipe.side, schedule, seed)
    first = [scenes.draw() for _ in range(min(max(schedule.steps, BATCH), 256))]
    examples = [np.ascontiguousarray(scene[..., :3]) for scene in first[:48]]
    backbone = Graph(recipe.side)
    features(backbone, recipe, weights)
    ranges = calibrate(backbone, examples)

    pool = Pool(recipe, weights, ranges, POOL)
    pool.extend(first)
    projected = projection(pool.batch(np.arange(len(first)))[2][projected_level(recipe)])
    head = Head(recipe.head)
    optimize(head, pool, scenes, schedule, seed)

    trained = head.folded() | projected
    return trained, calibrate(network(Graph(recipe.side), recipe, weights, trained), examples) | ranges
