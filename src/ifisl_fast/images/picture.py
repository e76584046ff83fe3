"""The one form that every input takes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core

MAX_PIXELS = _core.MAX_PIXELS


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """Upright pixels, and what is needed to interpret them."""

    pixels: NDArray[Any]
    """(height, width, 1 to 4): grey or colour, then any straight alpha. uint8, uint16 or float32 in 0..1."""
    size: tuple[int, int]
    """Width and height of the full image: more than the pixels' when a file was shrunk on load."""
    bgr: bool = False
    icc: bytes | None = None
    """The colour profile that the pixels are in. None stands for sRGB."""
    dpi: tuple[float, float] | None = None
    """Pixels an inch, across and down, if the file says."""

    @classmethod
    def of(cls, pixels: NDArray[Any], *, bgr: bool = False, icc: bytes | None = None) -> Picture:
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
        if icc and icc[16:20] != b"GRAY":
            from .colour import is_srgb, pixels_from_srgb

            if not is_srgb(icc):
                return replace(self, pixels=pixels_from_srgb(self.in_rgb_order(), icc), bgr=False, icc=icc)
        return self

    def in_rgb_order(self) -> NDArray[Any]:
        return self.pixels[..., [2, 1, 0, 3][: self.pixels.shape[2]]] if self.bgr else self.pixels

    def levels_of(self, colour: tuple[int, ...]) -> tuple[int, ...]:
        """An sRGB colour's red, green and blue, 0..255, in this picture's profile. Any alpha follows."""
        if self.icc:
            from .colour import from_srgb, is_srgb

            if not is_srgb(self.icc):
                return (*from_srgb(colour[:3], self.icc), *colour[3:])
        return colour


def bits_in_use(pixels: NDArray[Any]) -> int:
    """Of uint16 colours: 8, 10, 12, 14 or 16. Black has no depth to tell, and counts as 16."""
    colours = split_alpha(pixels)[0]
    if colours[::16, ::16].max() >> 14:  # nearly always, which saves a pass over the image
        return 16
    bits = int(colours.max()).bit_length()
    return max(8, bits + bits % 2) if bits > 1 else 16


def full_scale(dtype: np.dtype[Any]) -> int:
    """The sample value of white, and of full opacity."""
    return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)


def split_alpha(pixels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Views of the grey or colour channels, (H, W, 1 or 3), and of the alpha, (H, W)."""
    return (pixels, None) if pixels.shape[2] % 2 else (pixels[..., :-1], pixels[..., -1])


def has_transparency(pixels: NDArray[Any]) -> bool:
    alpha = split_alpha(pixels)[1]
    return alpha is not None and bool(alpha.min() < full_scale(alpha.dtype))


def check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise ValueError(
            f"the image has {width} x {height} = {width * height:,} pixels, over the limit of "
            f"{max_pixels:,}; shrink it, or raise max_pixels"
        )


def upright(pixels: NDArray[Any], orientation: object) -> NDArray[Any]:
    """A view with the EXIF orientation applied. Values outside 1..8 mean upright."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels
