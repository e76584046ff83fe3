"""The graphs of `studio`'s two further networks, and their tensors in a head's file."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .architecture import MatteShape
from .edge_network import edge_outputs
from .graph import Graph
from .head import Layers
from .int8 import Ranges
from .mask_network import CLUE_STRIDE, CLUES, mask_outputs
from .ops import Array, Weights


@dataclass(frozen=True)
class MatteNetwork:
    weights: Weights
    ranges: Ranges


def assemble_matte(graph: Graph, role: str, shape: MatteShape, weights: Weights) -> Graph:
    if role == "mask":
        height, width, _ = shape.input
        graph.inputs = {
            "image": [1, *shape.input],
            "clues": [1, height // CLUE_STRIDE, width // CLUE_STRIDE, CLUES],
        }
    else:
        graph.inputs = {"clues": [1, *shape.input]}
    for name, tensor in (mask_outputs if role == "mask" else edge_outputs)(
        Layers(graph, weights), shape
    ).items():
        graph.output(name, tensor)
    return graph


def matte_tensors(networks: Mapping[str, MatteNetwork]) -> dict[str, Array]:
    """In float16, each named "role/name"."""
    return {
        f"{role}/{name}": x.astype(np.float16)
        for role, each in networks.items()
        for name, x in each.weights.items()
    }


def matte_networks(tensors: Weights, ranges: Mapping[str, Ranges]) -> dict[str, MatteNetwork]:
    """Undoes `matte_tensors`, for the roles in `ranges`."""
    paths = {name: name.partition("/") for name in tensors}
    return {
        role: MatteNetwork(
            {paths[n][2]: x.astype(np.float32) for n, x in tensors.items() if paths[n][0] == role}, own
        )
        for role, own in ranges.items()
    }
