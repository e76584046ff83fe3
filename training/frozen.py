"""A finished network in 8 bits, with its features as further outputs."""

import zlib
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ifisl_fast.export.architecture import Architecture
from ifisl_fast.export.assembly import BACKBONES, at_stride_16
from ifisl_fast.export.head import Layers, head
from ifisl_fast.export.int8 import Int8Graph, Ranges
from ifisl_fast.export.ops import Array, Weights
from ifisl_fast.export.read_outs import has_read_outs, read_outs
from ifisl_fast.runtime import open_session


class Frozen:
    def __init__(self, architecture: Architecture, weights: Weights, ranges: Ranges) -> None:
        assert architecture.head is not None
        graph = Int8Graph(architecture.side, ranges)
        maps = BACKBONES[architecture.backbone].features(graph, weights, architecture)
        self._coding = at_stride_16(maps)
        self._maps = {"features" if x is self._coding else f"map{n}": x for n, x in enumerate(maps)}
        for role, x in self._maps.items():
            graph.output_unscaled(role, x)
        outputs = head(Layers(graph, weights), maps, architecture.head)
        if has_read_outs(weights):
            outputs |= read_outs(Layers(graph, weights), self._coding)
        for role, tensor in outputs.items():
            graph.output(role, tensor)
        model = graph.model().SerializeToString()
        self.checksum = zlib.crc32(model)
        self._roles, self._session = [*self._maps, *outputs], open_session(model, torch.get_num_threads())

    def __call__(self, images: Array) -> dict[str, Tensor]:
        """By role, [N, H, W, C]. The "features" are in 8 bits."""
        columns = zip(*(self._session.run(self._roles, {"image": x[None]}) for x in images), strict=True)
        return {
            role: torch.from_numpy(np.concatenate(x)) for role, x in zip(self._roles, columns, strict=True)
        }

    def decoded(self, features: Tensor) -> Tensor:
        return features.float().sub_(self._coding.zero).mul_(self._coding.scale)

    def maps(self, outputs: Mapping[str, Tensor]) -> list[Tensor]:
        """The backbone's, from a call's `outputs`, as a head takes them."""
        return [
            ((outputs[role].float() - x.zero) * x.scale).permute(0, 3, 1, 2) for role, x in self._maps.items()
        ]
