"""Each way that a file has of naming its colours, as an ICC profile. The code points are ITU-T H.273's."""

import functools
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .colorimetry import D50, D65, PRIMARIES, SRGB, Chromaticities, hlg_nits, pq_nits, to_xyz, tone_mapped
from .metadata import Info
from .tags import Directory, Tag

Curve: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
"""From samples to linear light, both in 0..1."""

_ADOBE_RGB = (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)


def _srgb(samples: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.where(samples <= 0.04045, samples / 12.92, ((samples + 0.055) / 1.055) ** 2.4))


def _pq(samples: NDArray[Any]) -> NDArray[Any]:
    return tone_mapped(pq_nits(samples))


def _hlg(samples: NDArray[Any]) -> NDArray[Any]:
    return tone_mapped(hlg_nits(samples))


# A number is a gamma. Browsers show stills that have one of television's curves as sRGB.
_TRANSFERS: dict[int, Curve | float] = {4: 2.2, 5: 2.8, 8: 1.0, 16: _pq, 17: 2.6, 18: _hlg}


def profile_of(info: Info, tags: Directory, space: bytes) -> bytes | None:
    """The profile of pixels in `space`: b"GRAY", b"RGB " or b"CMYK". None stands for sRGB."""
    icc = info.get("icc_profile")
    if "cicp" not in info and isinstance(icc, bytes) and icc[16:20] == space and icc[36:40] == b"acsp":
        return icc if int.from_bytes(icc[:4]) <= len(icc) else None
    chromaticities, curve = _named_colours(info, tags)
    if space == b"CMYK" or (curve is _srgb and (chromaticities == SRGB or space == b"GRAY")):
        return None
    with (
        suppress(np.linalg.LinAlgError, struct.error, FloatingPointError),
        np.errstate(all="raise", under="ignore"),
    ):
        return _matrix_profile(chromaticities, curve, space)
    return None


def is_hdr(info: Info) -> bool:
    points = _code_points(info)
    return points is not None and _TRANSFERS.get(points[1]) in (_pq, _hlg)


def _code_points(info: Info) -> tuple[int, int] | None:
    """The primaries and the transfer. A PNG's overrule its profile, and a HEIF file's give way to it."""
    if "cicp" in info:
        return info["cicp"][0], info["cicp"][1]
    nclx = None if info.get("icc_profile") else info.get("nclx_profile")
    return (nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None


def _named_colours(info: Info, tags: Directory) -> tuple[Chromaticities, Curve | float]:
    if points := _code_points(info):
        return PRIMARIES.get(points[0], SRGB), _TRANSFERS.get(points[1], _srgb)
    if "srgb" in info:
        return SRGB, _srgb
    if "gamma" in info or "chromaticity" in info:
        # Many programs write a gamma of 2.2, or rounded chromaticities, and mean sRGB.
        gamma, stated = info.get("gamma", 0), tuple(info.get("chromaticity", ()))
        own = len(stated) == 8 and not np.allclose(stated, SRGB, atol=0.002)
        return stated if own else SRGB, 1 / gamma if 0.1 < gamma < 10 and abs(
            gamma - 0.4545
        ) > 0.01 else _srgb
    camera = tags.child(Tag.EXIF_DIRECTORY)
    space = camera.value(Tag.COLOUR_SPACE)
    index = camera.child(Tag.INTEROPERABILITY_DIRECTORY).values(Tag.INTEROPERABILITY_INDEX)
    # A camera that is set to Adobe RGB says so here alone.
    if space == 2 or (space == 0xFFFF and index[:3] == tuple(b"R03")):
        return _ADOBE_RGB, 563 / 256
    return SRGB, _srgb


@functools.lru_cache(maxsize=16)
def _matrix_profile(chromaticities: Chromaticities, curve: Curve | float, space: bytes) -> bytes:
    """A version 2 display profile."""
    points = 1024 if curve is _srgb else 4096
    table = curve(np.linspace(0, 1, points)) * 65535 if callable(curve) else np.array([curve * 256])
    response = b"curv" + struct.pack(">II", 0, len(table)) + np.rint(table).astype(">u2").tobytes()
    name = b"From the file's colour tags\0"
    bodies = {
        (b"desc",): b"desc" + struct.pack(">II", 0, len(name)) + name + bytes(78),
        (b"cprt",): b"text\0\0\0\0No copyright\0",
        (b"wtpt",): b"XYZ \0\0\0\0" + _fixed(D50),
        (b"kTRC",) if space == b"GRAY" else (b"rTRC", b"gTRC", b"bTRC"): response,
    }
    if space != b"GRAY":
        for tag, column in zip((b"rXYZ", b"gXYZ", b"bXYZ"), to_xyz(chromaticities).T, strict=True):
            bodies[tag,] = b"XYZ \0\0\0\0" + _fixed(column)
    count = sum(map(len, bodies))
    index, data = struct.pack(">I", count), b""
    start = 132 + 12 * count
    for tags, body in bodies.items():
        index += b"".join(tag + struct.pack(">II", start + len(data), len(body)) for tag in tags)
        data += body + bytes(-len(body) % 4)
    header = struct.pack(
        ">I4x4s4s4s4s6H4s28x",
        start + len(data),
        b"\2\x10\0\0",
        b"mntr",
        space,
        b"XYZ ",
        2000,
        1,
        1,
        0,
        0,
        0,
        b"acsp",
    )
    return (header + _fixed(D50)).ljust(128, b"\0") + index + data


def _fixed(values: NDArray[Any]) -> bytes:
    return struct.pack(">3i", *(round(value * 65536) for value in values))
