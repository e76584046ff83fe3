"""A frame's colour tags, and the table that takes HDR and wide gamuts to ordinary BT.709.

Tags are the numbers of ITU-T H.273. The curves are those of ITU-R BT.2100 and BT.1886.
"""

from functools import lru_cache
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

BT709, UNSPECIFIED = 1, 2
_BT601, _BT2020 = 6, 9
_READABLE_MATRICES = BT709, 4, 5, _BT601, 7, _BT2020
_LINEAR, _PQ, _HLG = 8, 16, 18
_SDR_GAMMAS = {4: 2.2, 5: 2.8, _LINEAR: 1.0, 13: 2.2, 17: 2.6}
_GAMMA = 2.4

# (x, y) of red, green and blue. White stays white, as the eye adapts to it.
_BT709_PRIMARIES = (0.64, 0.33), (0.3, 0.6), (0.15, 0.06)
_P3_PRIMARIES = (0.68, 0.32), (0.265, 0.69), (0.15, 0.06)
_WIDE_PRIMARIES = {
    _BT2020: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    11: _P3_PRIMARIES,
    12: _P3_PRIMARIES,
}
_D65 = 0.3127, 0.329

# In nits: a sheet of paper in HDR (ITU-R BT.2408), and the screen that HLG is graded for.
_PAPER_WHITE, _HLG_PEAK = 203, 1000
# The share of white up to which light is kept as it is. All above it is folded into what remains.
_KNEE = 0.7
_TABLE_STEPS = 64


class Colours(NamedTuple):
    matrix: int
    primaries: int
    transfer: int
    guessed: bool
    """The file names no matrix."""

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Colours":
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
    return BT709 if width >= 1280 or height > 576 else _BT601


def to_bt709(signal: NDArray[np.float64], primaries: int, transfer: int) -> NDArray[np.float64]:
    """Colours, (..., 3) in 0..1, as an ordinary screen should get them."""
    light = _light(signal, transfer)
    if primaries in _WIDE_PRIMARIES:
        light = light @ np.linalg.solve(_to_xyz(_BT709_PRIMARIES), _to_xyz(_WIDE_PRIMARIES[primaries])).T
    if transfer in (_PQ, _HLG):
        light = _fold_highlights(light)
    return np.asarray(light.clip(0, 1) ** (1 / _GAMMA))


@lru_cache(maxsize=1)
def table(primaries: int, transfer: int) -> str:
    """`to_bt709` as the text of a .cube file, in which red runs fastest."""
    steps = np.linspace(0, 1, _TABLE_STEPS)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    levels = tuple(to_bt709(signal, primaries, transfer).ravel().tolist())
    return f"LUT_3D_SIZE {_TABLE_STEPS}\n" + "%.4f %.4f %.4f\n" * _TABLE_STEPS**3 % levels


def _light(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """What a screen gives off, with white at 1."""
    if transfer == _PQ:
        root = signal ** (32 / 2523)
        nits = 10000 * ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    elif transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, bright)
        nits = _HLG_PEAK * scene * (scene @ (0.2627, 0.678, 0.0593))[..., None] ** 0.2
    else:
        return signal ** _SDR_GAMMAS.get(transfer, _GAMMA)
    return np.asarray(nits / _PAPER_WHITE)


def _fold_highlights(light: NDArray[np.float64]) -> NDArray[np.float64]:
    """One factor for all three channels, which keeps the hue."""
    peak = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    return np.asarray(light * (_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> NDArray[np.float64]:
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*primaries, _D65))
    matrix = np.column_stack(columns)
    return np.asarray(matrix * np.linalg.solve(matrix, white))
