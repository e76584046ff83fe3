"""DINOv2's outputs when it has no head: its features, and where its class token looks."""

import numpy as np

from .architecture import Architecture
from .dinov2 import HEAD_WIDTH, WIDTH, blocks
from .graph import Graph
from .ops import Weights


def features_and_attention(graph: Graph, weights: Weights, architecture: Architecture) -> dict[str, str]:
    """By role. The last of the layers gives its keys and its attention, and the others their tokens.

    The last layer so runs only as far as its queries and keys.
    """
    *taps, last = architecture.layers
    tokens = list(blocks(graph, weights, last - 1))
    weight, bias = (weights[f"block{last}.qkv.{part}"] for part in ("weight", "bias"))
    entering = graph.standardize(tokens[-1])
    keys = graph.linear("keys", entering, weight[WIDTH : 2 * WIDTH], bias[WIDTH : 2 * WIDTH])
    class_token = graph.node("Gather", entering, graph.constant([0], np.int64), axis=1)
    query = graph.linear("query", class_token, weight[:WIDTH], bias[:WIDTH])
    # One product over all channels sums the heads' logits.
    scale = HEAD_WIDTH**-0.5 / (WIDTH // HEAD_WIDTH)
    attention = graph.node("com.microsoft.FusedMatMul", keys, query, transB=1, alpha=scale)
    layers = [_directions(graph, x) for x in (*(tokens[layer - 1] for layer in taps), keys)]
    return {
        "deep": graph.on_grid(graph.node("Concat", *layers, axis=2)),
        "attention": graph.on_grid(attention),
    }


def _directions(graph: Graph, x: str) -> str:
    """Vectors of one length, from the image's mean token: what all patches share tells none apart."""
    x = graph.standardize(x)
    return graph.standardize(graph.node("Sub", x, graph.node("ReduceMean", x, axes=[1])))
