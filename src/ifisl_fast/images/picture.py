"""The one form that every input takes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core

type Pixels = NDArray[Any]
MAX_PIXELS = _core.MAX_PIXELS
MAX_SIDE = 1_000_000  # the core's


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """Upright pixels, and what is needed to interpret them."""

    pixels: Pixels
    """(height, width, 1 to 4): grey or colour, then any straight alpha. uint8, uint16 or float32 in 0..1."""
    size: tuple[int, int]
    """Width and height of the full image: more than the pixels' when a file was shrunk on load."""
    bgr: bool = False
    icc: bytes | None = None
    """The colour profile that the pixels are in. None stands for sRGB."""
    dpi: tuple[float, float] | None = None
    """Pixels an inch, across and down, if the file says."""
    credits: dict[Any, Any] | None = field(default=None, repr=False)
    """The metadata that may name its author and copyright, unparsed."""

    @classmethod
    def of(cls, pixels: Pixels, *, bgr: bool = False, icc: bytes | None = None) -> Picture:
        """A picture at its full size."""
        return cls(pixels, (pixels.shape[1], pixels.shape[0]), bgr, icc)

    def without_profile(self) -> Picture:
        """The same colours in sRGB. The pixels are this picture's own if they need no conversion."""
        if not self.icc:
            return self
        from .colour import is_srgb, to_srgb

        if is_srgb(self.icc):
            return replace(self, icc=None)
        return replace(self, pixels=to_srgb(self.in_rgb_order(), self.icc), bgr=False, icc=None)

    def in_srgb(self) -> Picture:
        """The picture as detection needs it: itself, unless it has other colours or leaves bits unused."""
        if (plain := self.without_profile()).pixels is not self.pixels:
            return plain
        if self.pixels.dtype.char == "H" and (bits := bits_in_use(self.pixels)) < 16:
            # Cameras store 10 to 14 bits like this, and no tag says so.
            pixels = self.pixels.copy(order="K")
            split_alpha(pixels)[0][...] <<= 16 - bits
            return replace(self, pixels=pixels)
        return self

    def in_profile(self, icc: bytes | None) -> Picture:
        """This sRGB picture's colours in another profile, at 8 bits. A grey profile has none for them."""
        from .colour import from_srgb, is_srgb

        if not icc or icc[16:20] == b"GRAY" or is_srgb(icc):
            return self
        return replace(self, pixels=from_srgb(self.in_rgb_order(), icc), bgr=False, icc=icc)

    def in_rgb_order(self) -> Pixels:
        return self.pixels[..., [2, 1, 0, 3][: self.pixels.shape[2]]] if self.bgr else self.pixels

    def levels_of(self, colour: tuple[int, ...]) -> tuple[int, ...]:
        """An sRGB colour's red, green and blue, 0..255, in this picture's profile. Any alpha follows."""
        if not self.icc or (self.icc[16:20] == b"GRAY" and len(set(colour[:3])) > 1):  # grey has no hues
            return colour
        from .colour import from_srgb, is_srgb

        levels = np.array([[colour[:3]]], np.uint8)
        return (
            *np.resize(levels if is_srgb(self.icc) else from_srgb(levels, self.icc), 3).tolist(),
            *colour[3:],
        )


def bits_in_use(pixels: Pixels) -> int:
    """Of uint16 colours: 8, 10, 12, 14 or 16. Black has no depth to tell, and counts as 16."""
    colours = split_alpha(pixels)[0]
    if colours[::16, ::16].max() >> 14:  # nearly always, which saves a pass over the image
        return 16
    bits = int(colours.max()).bit_length()
    return max(8, bits + bits % 2) if bits > 1 else 16


def full_scale(dtype: np.dtype[Any]) -> int:
    """The sample value of white, and of full opacity."""
    return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)


def split_alpha(pixels: Pixels) -> tuple[Pixels, Pixels | None]:
    """Views of the grey or colour channels, (H, W, 1 or 3), and of the alpha, (H, W)."""
    return (pixels, None) if pixels.shape[2] % 2 else (pixels[..., :-1], pixels[..., -1])


def has_transparency(pixels: Pixels) -> bool:
    alpha = split_alpha(pixels)[1]
    return alpha is not None and bool(alpha.min() < full_scale(alpha.dtype))


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise ValueError(
            f"the image has {width} x {height} = {width * height:,} pixels, over the limit of "
            f"{max_pixels:,}; shrink it, or raise max_pixels"
        )
    if max(width, height) > MAX_SIDE:
        raise ValueError(f"the image is {width} x {height}; a side may be at most {MAX_SIDE}")


def widened(pixels: Pixels, bits: int) -> Pixels:
    """Samples of fewer `bits` at the top of 16 would leave white and opaque short of 65535."""
    return pixels | pixels >> bits if pixels.dtype == np.uint16 and 8 < bits < 16 else pixels
