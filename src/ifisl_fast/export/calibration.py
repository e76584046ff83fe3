"""Chooses the range that each activation keeps in 8 bits."""

from collections.abc import Iterable, Sequence

import numpy as np
import onnx

from ..runtime import default_threads, open_session
from .graph import Graph
from .ops import Array

_KEPT = 50_000  # values for each activation and image


def best_range(values: Array) -> list[float]:
    """The range, around 0, in which 8 bits hold `values` with the least squared error."""
    low, high = min(float(values.min()), 0.0), max(float(values.max()), 0.0)
    counts, edges = np.histogram(values, 1024, (low, high))
    centres = (edges[1:] + edges[:-1]) / 2
    shares = np.linspace(1, 0.1, 37)
    lows, highs = (ends.reshape(-1, 1) for ends in np.meshgrid(low * shares, high * shares))
    clipping = ((centres - centres.clip(lows, highs)) ** 2 * counts).sum(axis=1)
    rounding = ((highs - lows)[:, 0] / 255) ** 2 / 12 * np.count_nonzero(values)
    best = np.argmin(clipping + rounding)
    return [float(f"{ends[best, 0]:.4g}") for ends in (lows, highs)]


def calibrate(graph: Graph, samples: Iterable[Sequence[Array]]) -> dict[str, list[float]]:
    """The ranges of a float graph's activations over `samples` of its inputs, each uint8 [H, W, channels]."""
    model = graph.model()
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in graph.activations)
    session = open_session(model.SerializeToString(), default_threads())
    random = np.random.default_rng(0)
    seen: dict[str, list[Array]] = {name: [] for name in graph.activations}
    for sample in samples:
        inputs = {name: x[None] for name, x in zip(graph.inputs, sample, strict=True)}
        for name, values in zip(seen, session.run(graph.activations, inputs), strict=True):
            seen[name].append(random.choice(values.ravel(), _KEPT) if values.size > _KEPT else values.ravel())
    return {name: best_range(np.concatenate(parts)) for name, parts in seen.items()}
