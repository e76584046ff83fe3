"""`remove` and `new_session`, for programs that were written for rembg."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from ..compositing.cutout import cut_out, parse_colour
from ..detection.detector import Detector
from ..detection.hints import NO_HINTS, Hints
from ..images import Picture, load
from ..images.picture import split_alpha
from ..models.registry import CUTOUT_PRESET, PRESETS

if TYPE_CHECKING:
    from onnxruntime import SessionOptions
    from PIL.Image import Image

type _Encoded = bytes | bytearray | memoryview

DEFAULT_MODEL = "bria-rmbg"
_BIREFNETS = "general", "general-fp16", "general-lite", "portrait", "dis", "hrsod", "massive", "dynamic"
_GENERAL = DEFAULT_MODEL, "u2net", "u2net_human_seg", "isnet-general-use", "ben3", "sam"
_PRESET_OF = (
    {name: name for name in PRESETS}
    | {"u2netp": "fast", "silueta": "quality"}
    | dict.fromkeys([*_GENERAL, *(f"birefnet-{name}" for name in _BIREFNETS)], CUTOUT_PRESET)
)
_UNMATCHED = (
    {"u2net_cloth_seg": "parses clothes", "isnet-anime": "finds anime characters"}
    | {"birefnet-cod": "finds camouflaged objects"}
    | dict.fromkeys(["u2net_custom", "dis_custom", "ben_custom"], "runs your own weights for its networks")
    | dict.fromkeys(["withoutbg", "atlascloud"], "sends the image to a paid service")
)


@dataclass(frozen=True)
class Session:
    """A detector, under the name of the model that it stands in for."""

    model_name: str
    detector: Detector

    def predict(self, img: Image, *args: Any, **kwargs: Any) -> list[Image]:
        """One mask, in mode L."""
        return [remove(img, session=self, only_mask=True, sam_prompt=kwargs.get("sam_prompt"))]


def preset_for(model_name: str) -> str:
    """The preset nearest to one of rembg's models. A preset's own name gives itself."""
    if model_name in _UNMATCHED:
        raise ValueError(
            f"rembg's model {model_name!r} {_UNMATCHED[model_name]}, which ifisl_fast does not do; "
            "leave the model out to cut out the main objects"
        )
    if model_name not in _PRESET_OF:
        raise ValueError(f"there is no model {model_name!r}; pass one of {', '.join(_PRESET_OF)}")
    return _PRESET_OF[model_name]


def new_session(
    model_name: str = DEFAULT_MODEL, *args: Any, sess_opts: SessionOptions | None = None, **kwargs: Any
) -> Session:
    """As rembg's, with the nearest preset. Sessions of one preset share its detector.

    Of `sess_opts`, only `intra_op_num_threads` is read. Other options, such as `providers`, are ignored.
    """
    threads = sess_opts.intra_op_num_threads if sess_opts else 0
    return Session(model_name, _detector(preset_for(model_name), threads or None))


@functools.lru_cache(maxsize=4)
def _detector(preset: str, threads: int | None) -> Detector:
    return Detector(preset, threads=threads)


@overload
def remove(data: _Encoded, *args: Any, **kwargs: Any) -> bytes: ...
@overload
def remove(data: Image | NDArray[Any], *args: Any, **kwargs: Any) -> Any: ...
def remove(
    data: _Encoded | Image | NDArray[Any],
    alpha_matting: bool = False,
    alpha_matting_foreground_threshold: int = 240,
    alpha_matting_background_threshold: int = 10,
    alpha_matting_erode_size: int = 10,
    session: Session | Detector | None = None,
    only_mask: bool = False,
    post_process_mask: bool = False,
    decontaminate: bool = False,
    vitmatte: bool = False,
    vitmatte_model: str | None = None,
    bgcolor: tuple[int, ...] | None = None,
    force_return_bytes: bool = False,
    *args: Any,
    **kwargs: Any,
) -> bytes | Image | NDArray[Any]:
    """The upright cut-out in 8-bit RGBA: a PNG for a file's bytes, and else of the type of `data`.

    The matting options and `decontaminate` change nothing. The preset decides the matte, and the old
    background's colour is always taken out of soft edges.

    Args:
        data: an image file's bytes, a PIL image, or an array in RGB order.
        session: from `new_session`, or a `Detector`. None: one `studio` detector that all calls share.
        only_mask: give the mask, in 8-bit grey.
        post_process_mask: drop specks from the mask, smooth its outline, and make it 0 or 255.
        bgcolor: three or four levels in 0..255, to go behind the objects.
        force_return_bytes: give a PNG, whatever `data` is.
        kwargs: `sam_prompt`, whose points and rectangle become hints; and `putalpha=True`, which keeps the
            photo's own colours under the mask, even where it is transparent. Others are ignored.
    """
    import PIL.Image

    if isinstance(data, bytearray | memoryview):
        data = bytes(data)
    elif isinstance(data, np.ndarray) and data.ndim == 1:  # as from cv2.imencode
        data = data.tobytes()
    if not isinstance(data, bytes | np.ndarray | PIL.Image.Image):
        raise ValueError(
            f"got {type(data).__name__} as the image; pass a file's bytes, a PIL image or an array"
        )
    colour = (0, 0, 0, 0) if bgcolor is None or only_mask else parse_colour(tuple(bgcolor))
    hints = _hints_of(kwargs.get("sam_prompt"))
    detector = _detector_of(session)

    picture = _in_8_bits(load(data, max_pixels=detector.max_pixels))
    mask = detector.detect(picture, dtype=np.uint8, **hints.keywords())
    if post_process_mask:
        mask = _hardened(mask)
    if only_mask:
        made = Picture(mask[..., None], picture.size, dpi=picture.dpi)
    elif kwargs.get("putalpha") and colour == (0, 0, 0, 0):
        made = replace(picture, pixels=_with_alpha(picture, mask))
    else:
        pixels = cut_out(picture, mask, colour)
        opaque = pixels.shape[2] == 3
        made = replace(picture, pixels=np.dstack([pixels, np.full_like(mask, 255)]) if opaque else pixels)

    if isinstance(data, bytes) or force_return_bytes:
        from ..images import png

        return png.write([made.pixels], made.icc, made.dpi, timing=None, credits=None, runs=only_mask)
    pixels = made.pixels[..., 0] if only_mask else made.pixels
    return pixels if isinstance(data, np.ndarray) else _pil_image(pixels, made.icc)


def _detector_of(session: Session | Detector | None) -> Detector:
    if not isinstance(session, Session | Detector | None):
        raise TypeError(f"got {type(session).__name__} as the session; use ifisl_fast.new_session")
    return session if isinstance(session, Detector) else (session or new_session()).detector


def _hints_of(prompt: Any) -> Hints:
    """Points have the label 1 to keep or 0 to remove, and a rectangle is two corners."""
    if prompt is None:
        return NO_HINTS
    keep, drop, box = [], [], None
    for mark in prompt if isinstance(prompt, list | tuple) else [None]:
        match mark:
            case {"type": "point", "data": point, "label": 1}:
                keep.append(point)
            case {"type": "point", "data": point, "label": 0}:
                drop.append(point)
            case {"type": "rectangle", "data": [left, top, right, bottom]} if box is None:
                box = left, top, right - left, bottom - top
            case _:
                raise ValueError(
                    'sam_prompt must be a list of {"type": "point", "data": [x, y], "label": 1 or 0}, and '
                    'at most one {"type": "rectangle", "data": [left, top, right, bottom]}'
                )
    return Hints.of(keep, drop, box)


def _in_8_bits(picture: Picture) -> Picture:
    """With a profile only if it suits 8-bit RGB."""
    if picture.pixels.dtype == np.uint8:
        return picture if picture.pixels.shape[2] > 2 else picture.without_profile()
    from ..images import vips

    picture = picture.in_srgb()
    return replace(picture, pixels=vips.converted(picture.pixels, np.dtype(np.uint8)), icc=None)


def _hardened(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    from PIL import Image, ImageFilter

    opened = _over_neighbours(np.maximum, _over_neighbours(np.minimum, mask))
    blurred = np.asarray(Image.fromarray(opened).filter(ImageFilter.GaussianBlur(2)))
    return (blurred >= 127) * np.uint8(255)


def _over_neighbours(extreme: Callable[..., Any], levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The least or greatest of each pixel and the four beside it."""
    result = levels.copy()
    for target, source in ((result, levels), (result.T, levels.T)):
        extreme(target[1:], source[:-1], out=target[1:])
        extreme(target[:-1], source[1:], out=target[:-1])
    return result


def _with_alpha(picture: Picture, mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    colours = np.broadcast_to(split_alpha(picture.pixels)[0], (*mask.shape, 3))
    return np.dstack([colours, cut_out(picture, mask)[..., 3]])


def _pil_image(pixels: NDArray[np.uint8], icc: bytes | None) -> Image:
    from PIL.Image import fromarray

    image = fromarray(pixels).copy()  # one that borrows an array is read-only
    if icc:
        image.info["icc_profile"] = icc
    return image
