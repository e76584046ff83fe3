"""HEIC, which the libvips of a plain install has no decoder for."""

import functools
import os
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import vips
from .boxes import with_ascii_names
from .tags import Content


def images(content: Content) -> list[Any]:
    """The main one first. None is decoded yet."""
    file = _decoder().open_heif(with_ascii_names(content), convert_hdr_to_8bit=False)
    return sorted(file, key=lambda image: not image.info["primary"])


def pixels(image: Any) -> NDArray[Any]:
    samples = np.atleast_3d(np.array(image))
    if samples.dtype == np.uint16:
        samples = widened(samples, image.info["bit_depth"])
    if image.premultiplied_alpha:
        straight = vips.from_array(samples).unpremultiply(max_alpha=np.iinfo(samples.dtype).max)
        return vips.to_array(vips.rounded(straight, samples.dtype))
    return samples


def widened(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """libheif's callers shift samples to the top of 16 bits, which leaves white and opaque short of 65535."""
    return np.asarray(samples | samples >> bits)


@functools.cache
def _decoder() -> ModuleType:
    import ctypes
    from importlib import import_module, util

    # A host's own libvips makes the system's libheif global, and pillow-heif would crash on that version.
    deep, extension = getattr(os, "RTLD_DEEPBIND", 0), util.find_spec("_pillow_heif")
    if not extension:
        raise ValueError("it is a HEIC file, and its decoder is not installed; run pip install pillow-heif")
    if deep and hasattr(ctypes.CDLL(None), "heif_get_version"):
        ctypes.CDLL(extension.origin, deep)
    return import_module("pillow_heif")
