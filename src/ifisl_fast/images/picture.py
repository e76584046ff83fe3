"""The one form that every input takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 250_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """Upright pixels, and what is needed to interpret them."""

    pixels: NDArray[Any]
    """(height, width, 1 to 4): grey or colour, then any straight alpha. uint8, uint16 or float32 in 0..1."""
    size: tuple[int, int]
    """Width and height of the full image: more than the pixels' when a file was shrunk on load."""
    bgr: bool = False
    icc: bytes | None = None
    """The colour profile that the pixels are in."""

    @classmethod
    def of(cls, pixels: NDArray[Any], *, bgr: bool = False, icc: bytes | None = None) -> "Picture":
        """A picture at its full size."""
        return cls(pixels, (pixels.shape[1], pixels.shape[0]), bgr, icc)


def full_scale(dtype: np.dtype[Any]) -> int:
    """The sample value of white, and of full opacity."""
    return 1 if dtype.kind == "f" else int(np.iinfo(dtype).max)


def split_alpha(pixels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Views of the grey or colour channels, (H, W, 1 or 3), and of the alpha, (H, W)."""
    return (pixels, None) if pixels.shape[2] % 2 else (pixels[..., :-1], pixels[..., -1])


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
