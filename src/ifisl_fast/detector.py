"""`Detector`, and `detect`, which keeps one for you."""

import dataclasses
import functools
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, models, settings
from .engine import Engine
from .images import ImageLike, Picture, is_one_image, load
from .network import Network, load_network
from .parallel import ordered_map
from .result import Location, Result


class Detector:
    """Finds salient objects. Threads may share one, it survives a fork, and it pickles as its options.

    An image is an array, a PIL image, a path, or the bytes of an image file.

    Args:
        preset: "fast", "quality" or "paper". None: the backbone's or the model's own, else "fast".
        method: "ifisl" or "point-to-set".
        backbone: "vgg19" (its default) or "vgg16", for the paper preset.
        model: the path of an exported model. None: the cache's, which is made on first use.
        threads: None: the CPUs that this process may really use, at most 4.
        channel_order: of arrays; "bgr" for OpenCV.
        parameters: changes to the preset; see `parameter_help`.
    """

    def __init__(
        self,
        preset: str | None = None,
        method: str = "ifisl",
        backbone: str | None = None,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        channel_order: str = "rgb",
        **parameters: Any,
    ) -> None:
        preset = settings.choose_preset(preset, backbone)
        settings.check_choice("channel_order", channel_order, ("rgb", "bgr"))
        settings.make_parameters(preset or "fast", method, parameters)  # refused before any download
        self.threads = settings.choose_threads(threads)
        self.method = method
        self.channel_order = channel_order
        path = None if model is None else Path(model).absolute()
        self._options = (preset, method, backbone, path, threads, channel_order), parameters

        network = _open_cached(preset, backbone) if path is None else _open_file(path, preset, backbone)
        self.preset: str = network.info.preset
        self.backbone: str = network.info.backbone
        self.precision: str = network.info.precision
        self._parameters = settings.make_parameters(self.preset, method, parameters)
        self.max_pixels = int(self._parameters.get("max_pixels"))
        self._engine = Engine(network, self._parameters)
        self._decode_side = 2 * network.info.input_side
        network.session(self.threads)

    @property
    def parameters(self) -> dict[str, bool | int | float]:
        """Every parameter's value."""
        return settings.values_of(self._parameters)

    def detect(self, image: ImageLike, *, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """The saliency map, (height, width): float32 in 0..1, or uint8 in 0..255."""
        return self._detect(image, dtype, self.threads)

    def detect_many(
        self, images: Iterable[ImageLike], *, dtype: DTypeLike = np.float32
    ) -> Iterator[NDArray[Any]]:
        """The maps, lazily and in order. Each thread takes a whole image, the faster way for many."""
        if is_one_image(images):
            raise TypeError("detect_many takes an iterable of images; for one image, call detect")
        if self.threads > 1 and not isinstance(images, Sequence):
            images = map(self._hold, images)  # we read ahead, and a frame source may reuse its buffer
        return ordered_map(lambda image: self._detect(image, dtype, 1), images, self.threads)

    def locate(self, image: ImageLike) -> Location:
        """The geometry alone. It makes no full-size map, and decodes a large JPEG at a small scale."""
        picture = self._load(image, self._decode_side).in_srgb()
        return Location(self._engine.run(picture, self.threads), picture.size)

    def analyze(self, image: ImageLike) -> Result:
        """Everything from one detection. The result keeps its own copy of the pixels."""
        picture = self._load(self._hold(image))
        return Result(self._engine.run(picture.in_srgb(), self.threads), picture)

    def stream(self, smoothing: float = 0.0) -> "Stream":
        """For a video's frames. `smoothing`, from 0 to under 1, is the share of the past in each map."""
        return Stream(self, smoothing)

    def _detect(
        self, image: ImageLike, dtype: DTypeLike, threads: int, stream: _core.Stream | None = None
    ) -> NDArray[Any]:
        picture = self._load(image).in_srgb()
        return self._engine.run(picture, threads, stream).render(picture, dtype)

    def _load(self, image: ImageLike, shrink_to: int | None = None) -> Picture:
        return load(image, channel_order=self.channel_order, max_pixels=self.max_pixels, shrink_to=shrink_to)

    def _hold(self, image: ImageLike) -> ImageLike:
        """The image in a form that the caller cannot change any more."""
        if isinstance(image, str | bytes | os.PathLike):
            return image
        picture = self._load(image)
        if isinstance(image, np.ndarray) and np.may_share_memory(image, picture.pixels):
            return dataclasses.replace(picture, pixels=picture.pixels.copy(order="K"))
        return picture

    def __reduce__(self) -> tuple[Any, ...]:
        arguments, parameters = self._options
        return functools.partial(Detector, **parameters), arguments

    def __repr__(self) -> str:
        options = (f"{name}={getattr(self, name)!r}" for name in ("preset", "method", "backbone", "threads"))
        return f"Detector({', '.join(options)})"


class Stream:
    """Maps of consecutive frames. Smoothing follows camera pans, and starts afresh at a scene cut."""

    def __init__(self, detector: Detector, smoothing: float) -> None:
        self._detector = detector
        self._history = _core.Stream(smoothing)
        self._lock = threading.Lock()

    def detect(self, frame: ImageLike, *, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        with self._lock:
            return self._detector._detect(frame, dtype, self._detector.threads, self._history)

    def reset(self) -> None:
        """Forget the past frames."""
        with self._lock:
            self._history.reset()


def detect(image: ImageLike, *, dtype: DTypeLike = np.float32, **options: Any) -> NDArray[Any]:
    """The map, (height, width), float32 in 0..1. Takes `Detector`'s options, and reuses its model."""
    if options.get("model") is not None:
        options["model"] = Path(options["model"]).absolute()
    return _shared_detector(**options).detect(image, dtype=dtype)


_shared_detector = functools.lru_cache(maxsize=4, typed=True)(Detector)


def _open_cached(preset: str | None, backbone: str | None) -> Network:
    name = (backbone or "vgg19") if preset == "paper" else (preset or "fast")
    return load_network(models.cached_model(name), f"Run `ifisl-fast export {name}` to make it again.")


def _open_file(path: Path, preset: str | None, backbone: str | None) -> Network:
    network = load_network(path, "Pass a file written by `ifisl-fast export`.")
    info = network.info
    if preset not in (None, info.preset) or backbone not in (None, info.backbone):
        raise ValueError(
            f"{path} holds preset {info.preset!r} with backbone {info.backbone!r}, "
            f"not {backbone or preset!r}; leave out preset and backbone to use the model's own"
        )
    return network
