"""Fits the edge network to the mask network's output."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from ifisl_fast import _core
from ifisl_fast.export.architecture import MatteShape
from ifisl_fast.export.edge_network import edge_outputs
from ifisl_fast.export.head import Layers
from ifisl_fast.export.mask_network import CLUE_STRIDE, mask_outputs
from ifisl_fast.export.ops import Array, Weights

from ..fit import Tensors, descend, head_optimizers
from ..grounds import Random
from ..network import NewLayers, as_tensor
from ..photos import resize
from ..schedules import MatteRound
from ..torch_graph import TorchGraph, fast_floats
from .edge_batches import Tiles, edge_tiles

OVERSHOOT = 0.03  # beyond 0 and 1, so that rounding to 8 bits leaves no speckle


def run(shape: MatteShape, weights: Tensors, clues: Tensor, layers: type[Layers] = Layers) -> Tensor:
    with fast_floats():
        return edge_outputs(layers(TorchGraph(clues), weights), shape)["alpha"][..., 0]


def losses(output: Tensor, tiles: Tiles) -> dict[str, Tensor]:
    """A sure pixel may overshoot, up to a limit that keeps the activations' 8-bit ranges narrow."""
    truth, weight = tiles.alpha, tiles.weight
    low = torch.where(truth >= 1, 1 + OVERSHOOT, torch.where(truth <= 0, -0.4, truth))
    high = torch.where(truth <= 0, -OVERSHOOT, torch.where(truth >= 1, 1.4, truth))
    error = output - output.detach().clamp(low, high)
    shown = (output.clamp(0, 1) - truth) * weight
    return {
        "alpha": 10 * (weight * error.abs()).mean(),
        # The absolute error alone would drop every strand that is less likely than not.
        "squares": 100 * (weight * huber_loss(error, torch.zeros_like(error), "none", 0.3)).mean(),
        "slope": 10 * (shown.diff(dim=1).abs().mean() + shown.diff(dim=2).abs().mean()),
    }


def drawer(
    shapes: Mapping[str, MatteShape], mask: Weights, files: Sequence[Path], count: int
) -> Callable[[Random], Tiles]:
    """Draws `count` tiles at a time, of which some went through the fitted `mask` network."""
    weights = {name: as_tensor(x) for name, x in mask.items()}

    @torch.no_grad()
    def redraw(pixels: Array, logits: Array) -> tuple[Array, Array]:
        cells = len(pixels) // CLUE_STRIDE
        inputs = (
            torch.from_numpy(x)[None]
            for x in (pixels, _core.mask_clues(resize(logits, cells, cells), [], None))
        )
        with fast_floats():
            outputs = mask_outputs(Layers(TorchGraph(*inputs), weights), shapes["mask"])
        alpha, softness = (
            (255 * outputs[role][0, ..., 0]).round().byte().numpy() for role in ("alpha", "softness")
        )
        return alpha, softness

    return lambda random: edge_tiles(files, shapes["edges"].input, count, redraw, random)


def fit_edges(
    shape: MatteShape,
    start: Weights,
    draw: Callable[[Random], Tiles],
    plan: MatteRound,
    seed: int,
    checkpoint: Path,
) -> dict[str, Array]:
    """Layers that `start` lacks are made anew."""
    weights = {name: as_tensor(x) for name, x in start.items()}
    torch.manual_seed(seed)
    with torch.no_grad():
        run(shape, weights, draw(np.random.default_rng(seed)).clues, NewLayers)
    for tensor in weights.values():
        tensor.requires_grad_()

    def backward(step: int) -> Tensors:
        tiles = draw(np.random.default_rng((seed, step + 1)))
        parts = losses(run(shape, weights, tiles.clues), tiles)
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 4)
        return parts

    descend(backward, weights, head_optimizers(weights, plan.rate), plan.steps, plan.cooling, checkpoint)
    return {name: x.detach().contiguous().numpy() for name, x in weights.items()}
