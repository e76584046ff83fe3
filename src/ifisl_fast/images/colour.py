"""Each way that a file has of naming its colours, as an ICC profile, and conversions to and from sRGB."""

import struct
from contextlib import suppress
from functools import lru_cache
from io import BytesIO

import numpy as np
import pyvips

from . import vips
from .colorimetry import D50, D65, HLG, PQ, PRIMARIES, SRGB, Chromaticities, to_xyz
from .metadata import COLOUR_SPACE, INTEROP_INDEX, Info
from .picture import Pixels, split_alpha
from .turning import as_stored

# By ITU-T H.273's code points. Browsers show stills that have one of television's curves as sRGB.
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}


def profile_of(info: Info, space: bytes) -> bytes | None:
    """The profile of pixels in `space`: b"GRAY" or b"RGB ". None stands for sRGB."""
    if "cicp" not in info and (icc := embedded_profile(info, space)):
        return icc
    chromaticities, gamma = _named_colours(info)
    if gamma or (chromaticities != SRGB and space != b"GRAY"):
        with suppress(ValueError, ArithmeticError), np.errstate(all="raise", under="ignore"):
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
    return ({1: SRGB, **PRIMARIES}.get(primaries, PRIMARIES[9]), transfer) if transfer in (PQ, HLG) else None


def _code_points(info: Info) -> tuple[int, int] | None:
    """The primaries and the transfer. A PNG's overrule its profile, and a HEIF file's give way to it."""
    nclx = None if info.get("icc_profile") else info.get("nclx_profile")
    return info.get("cicp") or (nclx and (nclx["color_primaries"], nclx["transfer_characteristics"]))


def _named_colours(info: Info) -> tuple[Chromaticities, float | None]:
    """With the gamma, which is None for sRGB's own curve."""
    if points := _code_points(info) or ("srgb" in info and (1, 13)):
        return PRIMARIES.get(points[0], SRGB), _GAMMAS.get(points[1])
    # A camera that is set to Adobe RGB says so in EXIF alone.
    if (space := info.get(COLOUR_SPACE)) == 2 or (space, info.get(INTEROP_INDEX)) == (0xFFFF, "R03"):
        return (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 563 / 256
    # Many programs write a gamma of 2.2, or rounded chromaticities, and mean sRGB.
    gamma, stated = info.get("gamma", 0), tuple(info.get("chromaticity", ()))
    own = len(stated) == 8 and not np.allclose(stated, SRGB, atol=0.002)
    return stated if own else SRGB, 1 / gamma if 0.1 < gamma < 10 and abs(gamma - 0.4545) > 0.01 else None


@lru_cache(maxsize=16)
def _matrix_profile(chromaticities: Chromaticities, gamma: float | None, space: bytes) -> bytes:
    """A version 2 display profile. Neither library makes one."""
    ramp, name = np.linspace(0, 1, 1024), b"From the file's colour tags\0"
    srgb = np.where(ramp <= 0.04045, ramp / 12.92, ((ramp + 0.055) / 1.055) ** 2.4)
    table = np.rint([gamma * 256] if gamma else srgb * 65535).astype(">u2")
    curve = b"curv" + len(table).to_bytes(8) + table.tobytes()
    points = np.rint(np.array([D50, *to_xyz(chromaticities).T]) * 65536).astype(">i4")
    white, *primaries = (b"XYZ \0\0\0\0" + point.tobytes() for point in points)
    tags = {
        b"desc": b"desc" + len(name).to_bytes(8) + name + bytes(78),
        b"cprt": b"text\0\0\0\0No copyright\0",
    }
    tags |= {b"wtpt": white, b"kTRC": curve} if space == b"GRAY" else {b"wtpt": white}
    for letter, primary in zip((b"r", b"g", b"b"), primaries * (space != b"GRAY"), strict=False):
        tags |= {letter + b"XYZ": primary, letter + b"TRC": curve}
    index, data, start = len(tags).to_bytes(4), b"", 132 + 12 * len(tags)
    for tag, body in tags.items():
        index += tag + struct.pack(">II", start + len(data), len(body))
        data += body + bytes(-len(body) % 4)
    header = struct.pack(">I4x8s4s4s3H6x", start + len(data), b"\2\x10\0\0mntr", space, b"XYZ ", 2000, 1, 1)
    return b"".join([header, b"acsp", bytes(28), white[8:], bytes(48), index, data])


def to_srgb(pixels: Pixels, icc: bytes | None, *, cmyk: bool = False) -> Pixels:
    """RGB, then any alpha, in uint8 or else uint16. Only CMYK may come without a profile."""
    pixels = vips.converted(pixels, np.uint16) if pixels.dtype.kind == "f" else pixels
    space = "cmyk" if cmyk else None
    return as_stored(pixels, lambda stored: vips.to_array(shown(vips.from_array(stored, icc, space))))


def shown(image: pyvips.Image) -> pyvips.Image:
    """`image` in sRGB, through its own profile. As in a viewer, one that cannot be applied is ignored."""
    assumed = "cmyk" if image.interpretation == "cmyk" else "srgb"
    options = {
        "input_profile": assumed,
        "intent": "perceptual",
        "depth": 8 if image.format == "uchar" else 16,
    }
    with suppress(pyvips.Error):
        return image.icc_transform("srgb", embedded=True, **options)
    return image if assumed == "srgb" else image.icc_transform("srgb", **options)


@lru_cache(maxsize=16)
def departure(icc: bytes) -> tuple[int, int]:
    """The most levels of 255 by which the profile moves any colour from sRGB, and any grey."""
    ramp = np.array([0, 12, 40, 80, 128, 190, 255], np.uint8)
    cube = np.stack(np.meshgrid(ramp, ramp, ramp), axis=-1).reshape(1, -1, 3)
    probe = ramp.reshape(1, -1, 1) if icc[16:20] == b"GRAY" else cube
    moved = np.abs(to_srgb(probe, icc).astype(int) - probe).max(axis=2)
    return int(moved.max()), int(moved[np.ptp(probe, axis=2) == 0].max())


def is_srgb(icc: bytes) -> bool:
    """Makers round sRGB's primaries differently, which shows in the dark channel of a vivid colour."""
    return departure(icc)[0] <= 8 and departure(icc)[1] <= 2


def from_srgb(pixels: Pixels, icc: bytes) -> Pixels:
    """sRGB grey or colour, then any alpha, as uint8 in the profile. libvips would need it in a file."""
    from PIL import Image, ImageCms

    colours, alpha = split_alpha(pixels := vips.converted(pixels, np.uint8))
    image = Image.fromarray(np.broadcast_to(colours, (*colours.shape[:2], 3)))
    mode = "L" if icc[16:20] == b"GRAY" else "RGB"
    with suppress(ImageCms.PyCMSError, OSError):  # a scanner's profile may work one way only
        own = ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), BytesIO(icc), outputMode=mode)
        return np.dstack([np.asarray(own), *([] if alpha is None else [alpha])])
    return pixels
