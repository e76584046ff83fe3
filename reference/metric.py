"""LERM (Huang et al., 2014) with whole matrices, and the kernel between subspaces."""

from types import SimpleNamespace

import numpy as np

from .ifisl import Array


def signed_laplacian(kernel: Array, labels: Array) -> Array:
    graph = np.zeros_like(kernel)
    for i, row in enumerate(kernel):
        nearest = [j for j in np.argsort(-row, kind="stable") if j != i]
        for sign, count in ((1, 1), (-1, 5)):
            chosen = [j for j in nearest if labels[i] * labels[j] == sign][:count]
            graph[i, chosen] = graph[chosen, i] = sign * row[chosen]
    return (np.diag(graph.sum(1)) - graph) / np.abs(graph).sum(1).max()


def learn_metric(
    kx: Array, point_labels: Array, ky: Array, set_labels: Array, p: SimpleNamespace
) -> tuple[Array, Array]:
    def class_sizes(labels: Array) -> Array:
        return (labels[:, None] == labels).sum(1)

    def update(kernel: Array, labels: Array, affinity: Array, other: Array) -> Array:
        inner = np.diag(affinity.sum(1)) + 2 * p.geometry_weight * signed_laplacian(kernel, labels)
        inner += p.transformation_weight * np.eye(len(labels))
        w = np.linalg.solve(
            kernel @ inner @ kernel.T + p.metric_ridge * np.eye(len(labels)), kernel @ affinity @ other
        )
        return w / np.sqrt(np.mean((kernel @ w) ** 2))

    affinity = np.outer(point_labels / class_sizes(point_labels), set_labels / class_sizes(set_labels))
    wy = set_labels
    for _ in range(3):
        wx = update(kx, point_labels, affinity, ky.T @ wy)
        wy = update(ky, set_labels, affinity.T, kx.T @ wx)
    return wx, wy


def subspace_kernel(sets: list[Array], rank: int) -> Array:
    """Gaussian in the projection distance. Each set is (members, dimensions)."""
    bases = [np.linalg.svd(members, full_matrices=False)[2][:rank] for members in sets]
    projections = [basis.T @ basis for basis in bases]
    distances = np.array([[np.linalg.norm(a - b) for a in projections] for b in projections])
    return np.exp(-(distances**2) / (2 * distances.mean() ** 2))


def subspace_kernel_from_gram(sets: list[list[int]], gram: Array, rank: int) -> Array:
    """The same, for points that are known by their inner products alone. Each set lists its members."""
    projections = np.zeros((len(sets), *gram.shape))  # each in terms of the points, times their Gram matrix
    for projection, members in zip(projections, sets, strict=True):
        variances, vectors = (part[..., -rank:] for part in np.linalg.eigh(gram[members][:, members]))
        axes = vectors[:, variances > 1e-3] / np.sqrt(variances[variances > 1e-3])
        projection[members] = axes @ axes.T @ gram[members]
    overlaps = np.einsum("aij,bji->ab", projections, projections, optimize=True)
    distances = np.sqrt(np.maximum(np.add.outer(overlaps.diagonal(), overlaps.diagonal()) - 2 * overlaps, 0))
    return np.exp(-(distances**2) / (2 * distances.mean() ** 2))
