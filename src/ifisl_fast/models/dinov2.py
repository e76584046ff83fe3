"""DINOv2-small (Oquab et al., 2023), from the tensors of Hugging Face's `Dinov2Model`.

Rounding to 8 bits, layer after layer, turns a difference in a float's last bit into a visible one in the map.
So this avoids LayerNormalization, whose bits change with ONNX Runtime's version, and Softmax, whose bits
change with the CPU's vector width.
"""

from collections.abc import Sequence

import numpy as np
import onnx

from .graph import PIXEL_MEAN, PIXEL_STD, Array, Graph, Map, Weights

WIDTH = 384
HEADS = 6
# DINOv2's 14-pixel filters are stretched to 16, so that its grid lines up with strides 4 and 8.
PATCH = 16


def cubic_resampling(source: int, target: int) -> Array:
    """The [target, source] matrix of bicubic resizing, as torch does it."""
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    d = np.abs(taps - centres[:, None])
    gains = np.where(d <= 1, (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4))
    matrix = np.zeros((target, source))
    np.add.at(matrix, (np.arange(target)[:, None], taps.clip(0, source - 1)), gains)
    return matrix


def _resample(matrix: Array, planes: Array) -> Array:
    """Applies `matrix` along the last two axes. Unlike BLAS, einsum sums alike at any thread count."""
    return np.asarray(np.einsum("xj,...yj->...yx", matrix, np.einsum("yi,...ij->...yj", matrix, planes)))


def _embed(graph: Graph, weights: Weights, grid: int) -> str:
    """The class token and the patches' tokens, [1, 1 + grid * grid, WIDTH]."""
    kernel = weights["embeddings.patch_embeddings.projection.weight"] / PIXEL_STD[:, None, None]
    kernel = _resample(cubic_resampling(PATCH, kernel.shape[-1]).T, kernel)
    bias = weights["embeddings.patch_embeddings.projection.bias"] - (kernel.sum((2, 3)) * PIXEL_MEAN).sum(1)
    positions = weights["embeddings.position_embeddings"][0]
    trained = round((len(positions) - 1) ** 0.5)
    places = _resample(cubic_resampling(trained, grid), positions[1:].T.reshape(WIDTH, trained, trained))

    x = graph.node("Transpose", graph.reshape("image", grid, PATCH, grid, 3 * PATCH), perm=[0, 2, 1, 3])
    x = graph.node("Cast", graph.reshape(x, 1, grid * grid, -1), to=onnx.TensorProto.FLOAT)
    # This product stays in float: 7 bits are too few for its filters' fine detail.
    x = graph.node("MatMul", x, graph.constant(kernel.transpose(2, 3, 1, 0).reshape(-1, WIDTH)))
    x = graph.node("Add", x, graph.constant(places.reshape(WIDTH, -1).T + bias))
    return graph.node("Concat", graph.constant(weights["embeddings.cls_token"] + positions[0]), x, axis=1)


def _standardize(graph: Graph, x: str) -> str:
    """Gives each token mean 0 and variance 1. To this operator, a token is a channel."""
    assert graph.side is not None
    ones = np.ones(1 + (graph.side // PATCH) ** 2)
    return graph.node(
        "InstanceNormalization", x, graph.constant(ones), graph.constant(0 * ones), epsilon=1e-6
    )


def _attend(graph: Graph, query: str, key: str, value: str) -> str:
    # At a few hundred tokens this is faster than ONNX Runtime's fused attention.
    scores = graph.node("com.microsoft.FusedMatMul", query, key, transB=1, alpha=(WIDTH // HEADS) ** -0.5)
    shares = graph.node("Exp", graph.node("Sub", scores, graph.node("ReduceMax", scores, axes=[-1])))
    totals = graph.node("ReduceSum", shares, graph.constant([-1], np.int64))
    return graph.node("Div", graph.node("MatMul", shares, value), totals)


def _layer(graph: Graph, weights: Weights, prefix: str, x: str) -> str:
    def pair(name: str) -> tuple[Array, Array]:
        return weights[f"{prefix}.{name}.weight"], weights[f"{prefix}.{name}.bias"]

    def normalized_linear(x: str, norm: str, *names: str) -> str:
        """The layers `names` side by side, with the norm's gain and shift folded into them."""
        weight, bias = map(np.concatenate, zip(*map(pair, names), strict=True))
        gain, shift = pair(norm)
        return graph.linear(_standardize(graph, x), weight * gain, bias + (weight * shift).sum(1))

    def residual(x: str, y: str, name: str, scale: str) -> str:
        (weight, bias), gain = pair(name), weights[f"{prefix}.{scale}.lambda1"]
        return graph.node("Add", x, graph.linear(y, weight * gain[:, None], bias * gain))

    y = normalized_linear(x, "norm1", *(f"attention.attention.{part}" for part in ("query", "key", "value")))
    y = graph.node("Transpose", graph.reshape(y, -1, 3, HEADS, WIDTH // HEADS), perm=[1, 2, 0, 3])
    y = _attend(graph, *(graph.node("Gather", y, graph.constant(part, np.int64)) for part in range(3)))
    y = graph.reshape(graph.node("Transpose", y, perm=[1, 0, 2]), 1, -1, WIDTH)
    x = residual(x, y, "attention.output.dense", "layer_scale1")
    y = normalized_linear(x, "norm2", "mlp.fc1")
    return residual(x, graph.node("com.microsoft.Gelu", y), "mlp.fc2", "layer_scale2")


def dinov2(graph: Graph, weights: Weights, taps: Sequence[int]) -> list[Map]:
    """One map at stride 16: the standardised patch tokens after each layer in `taps`, side by side."""
    assert graph.side is not None
    grid = graph.side // PATCH
    x, tapped = _embed(graph, weights, grid), []
    for layer in range(max(taps)):
        x = _layer(graph, weights, f"encoder.layer.{layer}", x)
        if layer + 1 in taps:
            tapped.append(_standardize(graph, x))
    bounds = [graph.constant([value], np.int64) for value in (1, 1 + grid * grid, 1)]
    patches = graph.node("Slice", graph.node("Concat", *tapped, axis=2), *bounds)
    return [graph.from_float("tokens", graph.reshape(patches, 1, grid, grid, -1))]
