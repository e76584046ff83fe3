"""A finished model's own map, before any fitting of its edges."""

import numpy as np

from ifisl_fast.export.ops import Array
from ifisl_fast.runtime.sessions import Model

from .photos import resize


class Teacher:
    def __init__(self, model: bytes) -> None:
        self._model = Model(model)
        self.side = self._model.info.input_side

    def __call__(self, pixels: Array) -> Array:
        """The logits for RGB `pixels`, at the network's own size."""
        image = np.ascontiguousarray(resize(pixels, self.side, self.side)[None])
        return self._model.run(0, {"image": image}, 1)["objectness"][0, ..., 0]
