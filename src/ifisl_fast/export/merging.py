"""DINOv2 on fewer tokens in its later blocks, after token merging (Bolya et al., 2023). It needs no training.

Much of a photo is sky, wall or the inside of an object, whose tokens are nearly the same. A block runs on the
mean of each such group, and every member gets the group's change, so what set it apart is still there.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from . import dinov2
from .graph import Graph
from .ops import Array, Weights

_CHANNELS = 128  # these few tell which tokens are alike as well as all do
_LIKENESS_LOST_A_CELL = 0.02  # so that near tokens merge first
_NEVER = -99.0


def blocks(graph: Graph, weights: Weights, count: int, tokens: Mapping[int, int]) -> Iterator[str]:
    """Like `dinov2.blocks`. From each block in `tokens` on, counted from 1, only that many are worked on."""
    whole = dinov2.embedding(graph, weights)
    ops, x, merged = graph, whole, None
    for number in range(1, count + 1):
        if number in tokens:
            groups = _groups(graph, whole, tokens[number])
            x, sizes = _means(graph, whole, groups, tokens[number])
            ops = graph.on_groups(tokens[number], sizes)
            merged = groups, graph.node("Sub", whole, graph.node("Gather", x, groups, axis=1))
        whole = x = dinov2.block(ops, weights, number, x)
        if merged:  # the runtime drops this where nothing reads it
            groups, apart = merged
            whole = graph.node("Add", apart, graph.node("Gather", x, groups, axis=1))
        yield whole


def _groups(graph: Graph, x: str, count: int) -> str:
    """Each token's group. The `count` tokens that are least like any before them each lead one."""
    node, grid = graph.node, graph.grid
    bounds = (graph.constant([value], np.int64) for value in (0, _CHANNELS, 2))
    x = graph.reshape(graph.standardize(node("Slice", x, *bounds)), -1, _CHANNELS)
    likeness = node("com.microsoft.FusedMatMul", x, x, transB=1, alpha=1 / _CHANNELS)
    likeness = node("Add", likeness, graph.constant(_nearness(grid)))
    turns = _turns(grid)
    to_earlier = node("Add", likeness, graph.constant(np.where(turns[:, None] > turns, 0, _NEVER)))
    leaders = graph.least(node("ReduceMax", to_earlier, axes=[1], keepdims=0), count)
    return node("ArgMax", node("Gather", likeness, leaders), keepdims=0)


def _means(graph: Graph, x: str, groups: str, count: int) -> tuple[str, str]:
    """Each group's mean token, and its size."""
    node = graph.node
    members = node("Equal", graph.constant(np.arange(count)[:, None], np.int64), groups)
    members = node("Cast", members, to=onnx.TensorProto.FLOAT)
    sizes = node("ReduceSum", members, graph.constant([1], np.int64))
    # On a blank picture, a leader can be as like another as it is like itself.
    sizes = node("Max", sizes, graph.constant(1e-6))
    return node("MatMul", node("Div", members, sizes), x), graph.reshape(sizes, count)


def _nearness(grid: int) -> Array:
    """What each pair of tokens adds to its likeness. The class token stays alone."""
    y, x = np.divmod(np.arange(grid**2), grid)
    distances = np.hypot(y - y[:, None], x - x[:, None])
    nearness = np.pad(-_LIKENESS_LOST_A_CELL * distances, (1, 0), constant_values=_NEVER)
    nearness[0, 0] = 0
    return nearness


def _turns(grid: int) -> Array:
    """The class token, then the patches in Bayer's order, which spreads them evenly at every length."""
    order = np.zeros((1, 1), int)
    while len(order) < grid:
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return np.append([-1], order[:grid, :grid])
