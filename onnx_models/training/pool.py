"""Keeps recent scenes with their features, since the backbone costs more than a step on the head."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ifisl_fast.models.graph import Array, Weights
from ifisl_fast.models.int8 import Int8Graph, Ranges
from ifisl_fast.models.network import features
from ifisl_fast.models.recipe import Recipe
from ifisl_fast.runtime import open_session


class Pool:
    """The features come from the int8 graph that users run, so the head learns its rounding too."""

    def __init__(self, recipe: Recipe, weights: Weights, ranges: Ranges, capacity: int) -> None:
        graph = Int8Graph(recipe.side, ranges)
        self._maps = features(graph, recipe, weights)
        for level, feature_map in enumerate(self._maps):
            graph.output(f"level{level}", feature_map, real=False)
        self._session = open_session(graph.model().SerializeToString(), torch.get_num_threads())
        self._capacity, self._added = capacity, 0
        self._stores: list[Array] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def extend(self, scenes: Iterable[Array]) -> None:
        for scene in scenes:
            image = np.ascontiguousarray(scene[None, ..., :3])
            mask = sum(scene[None, y::2, x::2, 3:].astype(np.uint16) for y in (0, 1) for x in (0, 1)) // 4
            parts = [image, mask, *self._session.run(None, {"image": image})]
            if not self._stores:
                self._stores = [np.empty((self._capacity, *part.shape[1:]), np.uint8) for part in parts]
            for store, part in zip(self._stores, parts, strict=True):
                store[self._added % self._capacity] = part[0]
            self._added += 1

    def batch(
        self, indices: Array, dtype: torch.dtype = torch.float32
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The pixels (uint8), masks (0..1, at stride 2) and features of some scenes, each [N, C, H, W]."""
        pixels, masks, *stored = (torch.from_numpy(s[indices]).permute(0, 3, 1, 2) for s in self._stores)
        maps = [x.to(dtype).sub_(m.zero).mul_(m.scale) for x, m in zip(stored, self._maps, strict=True)]
        return pixels, masks.float() / 255, maps
