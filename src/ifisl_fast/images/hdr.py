"""An HDR picture as an ordinary screen should show it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .colorimetry import SRGB, Chromaticities, hlg_nits, pq_nits, to_xyz, tone_mapped
from .picture import full_scale, split_alpha

PQ, HLG = 16, 18
_STRIP_PIXELS = 1 << 16


def hdr_to_srgb(pixels: NDArray[Any], primaries: Chromaticities, transfer: int) -> NDArray[Any]:
    """Of the same shape and integer type. A profile cannot do this, as it treats each channel alone."""
    scale = full_scale(pixels.dtype)
    matrix = np.linalg.solve(to_xyz(SRGB), to_xyz(primaries)).T.astype(np.float32)
    result = pixels.copy()
    rows = max(1, _STRIP_PIXELS // pixels.shape[1])
    for top in range(0, len(pixels), rows):
        strip = split_alpha(result[top : top + rows])[0]
        signal = np.broadcast_to(strip / np.float32(scale), (*strip.shape[:2], 3))
        nits = (pq_nits(signal) if transfer == PQ else hlg_nits(signal, rgb=True)) @ matrix
        peak = np.maximum.reduce([nits[..., channel, None] for channel in range(3)]).clip(1e-6)
        light = (nits * (tone_mapped(peak) / peak)).clip(0, 1)
        coded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        strip[:] = np.rint(coded[..., : strip.shape[2]] * scale)
    return result
