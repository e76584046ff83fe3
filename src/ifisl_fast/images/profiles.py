"""Each way that a file has of naming its colours, as an ICC profile. The code points are ITU-T H.273's."""

import functools
import struct
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .colorimetry import D50, D65, PRIMARIES, SRGB, Chromaticities, to_xyz
from .hdr import HLG, PQ
from .metadata import Info
from .tags import Directory, Tag

_ADOBE_RGB = (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
# Browsers show stills that have one of television's curves as sRGB.
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}


def profile_of(info: Info, tags: Directory, space: bytes) -> bytes | None:
    """The profile of pixels in `space`: b"GRAY", b"RGB " or b"CMYK". None stands for sRGB."""
    if "cicp" not in info and (icc := embedded_profile(info, space)):
        return icc
    chromaticities, gamma = _named_colours(info, tags)
    if space == b"CMYK" or (gamma is None and (chromaticities == SRGB or space == b"GRAY")):
        return None
    with (
        suppress(np.linalg.LinAlgError, struct.error, FloatingPointError),
        np.errstate(all="raise", under="ignore"),
    ):
        return _matrix_profile(chromaticities, gamma, space)
    return None


def embedded_profile(info: Info, space: bytes) -> bytes | None:
    """If it is whole, and for that space."""
    icc = info.get("icc_profile")
    fits = isinstance(icc, bytes) and (icc[16:20], icc[36:40]) == (space, b"acsp")
    return icc if icc and fits and int.from_bytes(icc[:4]) <= len(icc) else None


def hdr_of(info: Info) -> tuple[Chromaticities, int] | None:
    """The primaries, by default BT.2020's, and the transfer, if that is HDR's."""
    primaries, transfer = _code_points(info) or (0, 0)
    return (
        (SRGB if primaries == 1 else PRIMARIES.get(primaries, PRIMARIES[9]), transfer)
        if transfer in (PQ, HLG)
        else None
    )


def _code_points(info: Info) -> tuple[int, int] | None:
    """The primaries and the transfer. A PNG's overrule its profile, and a HEIF file's give way to it."""
    if "cicp" in info:
        return info["cicp"][0], info["cicp"][1]
    nclx = None if info.get("icc_profile") else info.get("nclx_profile")
    return (nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None


def _named_colours(info: Info, tags: Directory) -> tuple[Chromaticities, float | None]:
    """With the gamma, which is None for sRGB's own curve."""
    if points := _code_points(info):
        return PRIMARIES.get(points[0], SRGB), _GAMMAS.get(points[1])
    if "srgb" in info:
        return SRGB, None
    if "gamma" in info or "chromaticity" in info:
        # Many programs write a gamma of 2.2, or rounded chromaticities, and mean sRGB.
        gamma, stated = info.get("gamma", 0), tuple(info.get("chromaticity", ()))
        own = len(stated) == 8 and not np.allclose(stated, SRGB, atol=0.002)
        unusual = 0.1 < gamma < 10 and abs(gamma - 0.4545) > 0.01
        return stated if own else SRGB, 1 / gamma if unusual else None
    camera = tags.child(Tag.EXIF_DIRECTORY)
    space = camera.value(Tag.COLOUR_SPACE)
    index = camera.child(Tag.INTEROPERABILITY_DIRECTORY).values(Tag.INTEROPERABILITY_INDEX)
    # A camera that is set to Adobe RGB says so here alone.
    if space == 2 or (space == 0xFFFF and index[:3] == tuple(b"R03")):
        return _ADOBE_RGB, 563 / 256
    return SRGB, None


@functools.lru_cache(maxsize=16)
def _matrix_profile(chromaticities: Chromaticities, gamma: float | None, space: bytes) -> bytes:
    """A version 2 display profile."""
    ramp = np.linspace(0, 1, 1024)
    srgb = np.where(ramp <= 0.04045, ramp / 12.92, ((ramp + 0.055) / 1.055) ** 2.4)
    table = srgb * 65535 if gamma is None else np.array([gamma * 256])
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
    kind, date = b"\2\x10\0\0mntr" + space + b"XYZ ", struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    header = struct.pack(">I4x", start + len(data)) + kind + date + b"acsp" + bytes(28)
    return (header + _fixed(D50)).ljust(128, b"\0") + index + data


def _fixed(values: NDArray[Any]) -> bytes:
    return struct.pack(">3i", *(round(value * 65536) for value in values))
