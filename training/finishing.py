"""From a fitted network to what is stored: the features' projection, the 8-bit ranges, and the files."""

from pathlib import Path

import torch
from torch import Tensor

from ifisl_fast.atomic import write
from ifisl_fast.export.assembly import assemble, at_stride_16
from ifisl_fast.export.calibration import calibrate
from ifisl_fast.export.graph import Graph
from ifisl_fast.export.ops import Array
from ifisl_fast.export.trained import Trained
from ifisl_fast.models.building import build_trained
from ifisl_fast.models.recipe import Recipe

from .network import Network
from .torch_graph import TorchGraph

PROJECTED_CHANNELS = 32


def projection(maps: Tensor) -> dict[str, Array]:
    """The first principal components of `maps` [N, C, H, W], as a convolution, with total variance 1."""
    cells = maps.permute(1, 0, 2, 3).flatten(1).double()
    variances, axes = torch.linalg.eigh(cells.cov())
    weight = axes[:, -PROJECTED_CHANNELS:].flip(1).T / variances[-PROJECTED_CHANNELS:].sum().sqrt()
    return {
        "projection.weight": weight[:, :, None, None].float().numpy(),
        "projection.bias": -(weight @ cells.mean(1)).float().numpy(),
    }


@torch.no_grad()
def finish(network: Network, images: Tensor) -> Trained:
    """`images` are typical inputs, uint8 [N, side, side, 3]."""
    architecture, (backbone, head) = network.architecture, network.weights()
    head |= projection(torch.cat([at_stride_16(network.features(TorchGraph(x))) for x in images.split(8)]))
    ranges = calibrate(assemble(Graph(architecture.side), architecture, backbone | head), zip(images.numpy()))
    return Trained(architecture, backbone | head, ranges)


def ship(recipe: Recipe, trained: Trained, folder: Path) -> Path:
    """Writes the file that the package holds for this model."""
    write(path := folder / recipe.name / "int8.onnx", build_trained(recipe, trained, "int8"))
    return path
