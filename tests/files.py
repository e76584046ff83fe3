"""Image files as other programs write them."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
from PIL import Image, ImageCms

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
# The XYZ of red, green and blue under D50, as the published profiles have them.
PROPHOTO = (0.7977, 0.288, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249)
DISPLAY_P3 = (0.5151, 0.2412, -0.0011), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
ADOBE_RGB = (0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)


def profile(primaries, gamma):
    """Little CMS's sRGB, with other primaries and another curve. No primaries make it grey."""
    icc = bytearray(SRGB)
    for at in range(132, 132 + 12 * icc[131], 12):
        name, offset = struct.unpack_from(">4sI", icc, at)
        if name[1:] == b"XYZ" and primaries:
            point = primaries[b"rgb".index(name[0])]
            struct.pack_into(">3i", icc, offset + 8, *(round(65536 * value) for value in point))
        elif name[1:] == b"TRC" and gamma:
            struct.pack_into(">HHi", icc, offset + 8, 0, 0, round(65536 * gamma))
    return bytes(icc if primaries else icc.replace(b"RGB ", b"GRAY", 1).replace(b"rTRC", b"kTRC"))


def converted(pixels, source, target):
    """By Pillow, from one profile to another."""
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    mode = "L" if target[16:20] == b"GRAY" else "RGB"
    return np.asarray(
        ImageCms.profileToProfile(image, io.BytesIO(source), io.BytesIO(target), outputMode=mode)
    )


def saved(pixels, format, **options):
    content = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    if format == "heic":
        pillow_heif.from_pillow(image).save(content, **options)
    else:
        image.save(content, format, **options)
    return content.getvalue()


def opened(content):
    if content[8:11] == b"hei":
        return pillow_heif.as_plugin.HeifImageFile(io.BytesIO(content))
    return Image.open(io.BytesIO(content))


def viewed(content):
    """In sRGB, as a viewer that knows only ICC profiles shows it."""
    image = opened(content)
    icc = image.info.get("icc_profile")
    return converted(image, icc, SRGB) if icc else np.asarray(image.convert("RGB"))


def with_chunk(png, name, body, *, last=False):
    at = len(png) - 12 if last else 33
    chunk = struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
    return png[:at] + chunk + png[at:]


def with_nclx(heif, primaries, transfer):
    at = heif.index(b"nclx") + 4
    return heif[:at] + struct.pack(">HH", primaries, transfer) + heif[at + 4 :]


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
