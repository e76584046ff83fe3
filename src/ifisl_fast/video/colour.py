"""A frame's colour tags, and the table that takes HDR and wide gamuts to ordinary BT.709.

Tags are the numbers of ITU-T H.273. The curves are those of ITU-R BT.2100 and BT.1886.
"""

from functools import lru_cache
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from ..images.colorimetry import PRIMARIES, SRGB, hdr_light, to_srgb_primaries

BT709, UNSPECIFIED = 1, 2
_PAL, _NTSC, _BT2020 = 5, 6, 9
BT601 = _PAL, _NTSC  # two tags for one matrix
_READABLE_MATRICES = BT709, 4, *BT601, 7, _BT2020
_LINEAR, _PQ, _HLG = 8, 16, 18
_SDR_GAMMAS = {4: 2.2, 5: 2.8, _LINEAR: 1.0, 13: 2.2, 17: 2.6}
_GAMMA = 2.4
_WIDE_PRIMARIES = _BT2020, 11, 12
_TABLE_STEPS = 64


class Colours(NamedTuple):
    matrix: int
    primaries: int
    transfer: int
    guessed: bool
    """The file names no matrix."""

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Colours:
        """With what players assume for a missing tag."""
        matrix, primaries, transfer = frame.colorspace, frame.color_primaries, frame.color_trc
        is_yuv = not (frame.format.is_rgb or frame.format.has_palette)
        if transfer in (_PQ, _HLG) and primaries in (0, UNSPECIFIED, 3):
            primaries = _BT2020
        guessed = is_yuv and matrix in (0, UNSPECIFIED, 3)
        if guessed:
            matrix = _BT2020 if primaries == _BT2020 else assumed_matrix(frame.width, frame.height)
        if is_yuv and matrix not in _READABLE_MATRICES:
            raise ValueError(f"its colour matrix (number {matrix}) cannot be read; export it as BT.709")
        return cls(matrix if is_yuv else 0, primaries, transfer, guessed)

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    @property
    def needs_table(self) -> bool:
        return self.is_hdr or self.transfer == _LINEAR or self.primaries in _WIDE_PRIMARIES


def assumed_matrix(width: int, height: int) -> int:
    return BT709 if width >= 1280 or height > 576 else _NTSC


def to_bt709(signal: NDArray[np.float64], primaries: int, transfer: int) -> NDArray[np.float64]:
    """Colours, (..., 3) in 0..1, as an ordinary screen should get them."""
    own = PRIMARIES.get(primaries, SRGB)
    if transfer in (_PQ, _HLG):
        light = hdr_light(signal, own, transfer)
    else:
        light = signal ** _SDR_GAMMAS.get(transfer, _GAMMA) @ to_srgb_primaries(own)
    return np.asarray(light.clip(0, 1) ** (1 / _GAMMA))


@lru_cache(maxsize=1)
def table(primaries: int, transfer: int) -> str:
    """`to_bt709` as the text of a .cube file, in which red runs fastest."""
    steps = np.linspace(0, 1, _TABLE_STEPS)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    levels = tuple(to_bt709(signal, primaries, transfer).ravel().tolist())
    return f"LUT_3D_SIZE {_TABLE_STEPS}\n" + "%.4f %.4f %.4f\n" * _TABLE_STEPS**3 % levels
