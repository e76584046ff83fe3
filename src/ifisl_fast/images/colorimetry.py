"""The colour spaces and HDR curves of ITU-T H.273, for stills and video alike."""

import numpy as np

from .picture import Pixels, full_scale, split_alpha

type Chromaticities = tuple[float, ...]
"""x and y of white, red, green and blue."""

D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
SRGB = (*D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
PRIMARIES: dict[int, Chromaticities] = {
    4: (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    **dict.fromkeys((6, 7), (*D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),
    8: (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),
    11: (0.314, 0.351, *_P3),
    12: (*D65, *_P3),
    22: (*D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}
PQ, HLG = 16, 18
D50 = np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
# HDR's diffuse white (ITU-R BT.2408), and the share of it from which highlights are compressed.
_WHITE_NITS, _KNEE = 203, 0.75


def to_xyz(chromaticities: Chromaticities) -> Pixels:
    """The matrix from linear RGB to XYZ, adapted to the D50 white that profiles connect in."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.array([x, y, 1 - x - y])
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    adapted = (_BRADFORD @ D50 / (_BRADFORD @ white))[:, None] * _BRADFORD
    return np.linalg.solve(_BRADFORD, adapted @ (primaries * np.linalg.solve(primaries, white)))


def pq_nits(samples: Pixels) -> Pixels:
    root = samples ** (32 / 2523)
    share = ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    return np.asarray(1e4 * share)


def hlg_nits(samples: Pixels, *, rgb: bool = False) -> Pixels:
    """On a screen of 1,000 nits. With `rgb`, the last axis is a colour, whose luminance sets the gain."""
    bright = (np.exp((samples - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(samples <= 0.5, samples**2 / 3, bright)
    luminance = (scene @ (0.2627, 0.678, 0.0593))[..., None] if rgb else scene
    return np.asarray(1000 * scene * luminance**0.2)


def tone_mapped(nits: Pixels) -> Pixels:
    """Linear light in 0..1, from (..., 3). One factor serves all three channels, which keeps the hue."""
    peak = np.maximum.reduce([nits[..., channel, None] for channel in range(3)]).clip(1e-6)
    light = peak / _WHITE_NITS
    excess = (light - _KNEE).clip(0)
    return np.asarray(nits * ((light - excess + excess / (1 + excess / (1 - _KNEE))) / peak)).clip(0, 1)


def hdr_light(signal: Pixels, primaries: Chromaticities, transfer: int) -> Pixels:
    """From PQ or HLG, (..., 3) in 0..1, to linear light in 0..1 on sRGB's primaries."""
    nits = pq_nits(signal) if transfer == PQ else hlg_nits(signal, rgb=True)
    return tone_mapped(nits @ to_srgb_primaries(primaries).astype(signal.dtype))


def to_srgb_primaries(primaries: Chromaticities) -> Pixels:
    """The matrix that rows of linear light are multiplied by."""
    return np.linalg.solve(to_xyz(SRGB), to_xyz(primaries)).T


def hdr_to_srgb(pixels: Pixels, primaries: Chromaticities, transfer: int) -> Pixels:
    """Of the same shape and integer type. A profile cannot do this, as it treats each channel alone."""
    scale, result = full_scale(pixels.dtype), pixels.copy()
    for strip in np.array_split(split_alpha(result)[0], min(len(pixels), 1 + pixels.size // 200_000)):
        signal = np.broadcast_to(strip / np.float32(scale), (*strip.shape[:2], 3))
        light = hdr_light(signal, primaries, transfer)
        coded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
        strip[:] = np.rint(coded[..., : strip.shape[2]] * scale)
    return result
