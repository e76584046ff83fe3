"""`Detector`, and `detect`, which keeps one for you."""

import dataclasses
import functools
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core, models
from ..images import ImageLike, Picture, is_one_image, load
from ..images.turning import as_stored
from ..runtime.copying import copying
from ..runtime.parallel import ordered_map
from ..runtime.sessions import Model, load_model
from . import settings
from .hints import NO_HINTS, BoxLike, Hints, Points
from .jobs import JobPool
from .result import Location, Result, Scene, render_map


class Detector:
    """Finds salient objects. Threads may share one, it survives a fork, and it pickles as its options.

    An image is an array, a PIL image, a path, or the bytes of an image file.

    Hints are in pixels of the upright image: `keep` and `remove` are lists of (x, y) that end on the object
    and off it, and `box` is (x, y, width, height) around the object.

    Args:
        preset: such as "fast", "quality" or "studio". None: the backbone's or the model's own, else "fast".
        method: "ifisl" or "point-to-set".
        backbone: for a preset that has several, such as "vgg16". None: the preset's first.
        model: the path of an exported model. None: the preset's, which may be exported on first use.
        threads: None: the CPUs that this process may really use, at most 4.
        channel_order: of arrays; "bgr" for OpenCV.
        parameters: changes to the preset; see `parameter_help`. One that can have no effect is refused.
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
        settings.check_choice("channel_order", channel_order, ("rgb", "bgr"))
        changes = settings.checked_changes(method, parameters)
        self.threads = settings.choose_threads(threads)
        self.method = method
        self.channel_order = channel_order
        path = None if model is None else Path(model).absolute()
        self._options = (preset, method, backbone, path, threads, channel_order), parameters

        opened = _open_cached(preset, backbone) if path is None else _open_file(path, preset, backbone)
        self.preset: str = opened.info.preset
        self.backbone: str = opened.info.backbone
        self.precision: str = opened.info.precision
        self._parameters = opened.info.parameters(method, changes)
        self.max_pixels = int(self._parameters.get("max_pixels"))
        self._jobs = JobPool(opened, self._parameters)
        self._decode_side = 2 * opened.info.input_side
        for index, graph in enumerate(opened.info.graphs):
            if graph.used:
                opened.session(index, self.threads)

    @property
    def parameters(self) -> dict[str, bool | int | float]:
        """The value of each parameter that can affect this detector."""
        values, info = settings.values_of(self._parameters), self._jobs.model.info
        return {name: value for name, value in values.items() if info.reads(name, self._parameters)}

    def detect(
        self,
        image: ImageLike,
        *,
        dtype: DTypeLike = np.float32,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> NDArray[Any]:
        """The saliency map, (height, width): float32 in 0..1, or uint8 in 0..255."""
        return self._detect(image, dtype, self.threads, Hints.of(keep, remove, box))

    def detect_many(
        self, images: Iterable[ImageLike], *, dtype: DTypeLike = np.float32
    ) -> Iterator[NDArray[Any]]:
        """The maps, lazily and in order. Each thread takes a whole image, the faster way for many."""
        if is_one_image(images):
            raise TypeError("detect_many takes an iterable of images; for one image, call detect")
        if self.threads > 1 and not isinstance(images, Sequence):
            images = map(self._hold, images)  # we read ahead, and a frame source may reuse its buffer
        return ordered_map(lambda image: self._detect(image, dtype, 1), images, self.threads)

    def locate(
        self,
        image: ImageLike,
        *,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> Location:
        """The geometry alone. It makes no matte or map, and decodes a large JPEG at a small scale."""
        return self._locate(image, Hints.of(keep, remove, box))

    def analyze(
        self,
        image: ImageLike,
        *,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> Result:
        """Everything from one detection. The result keeps its own copy of the pixels."""
        return self._analyze(image, Hints.of(keep, remove, box))

    def describe(self, image: ImageLike) -> Scene:
        """The costly first step of `analyze`, which runs the network. The scene copies the pixels."""
        picture = self._load(self._hold(image))
        in_srgb = picture.in_srgb()
        return Scene(picture, self._jobs.describe(in_srgb, self.threads), in_srgb)

    def solve(
        self,
        scene: Scene,
        *,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> Result:
        """The cheap second step. The scene may come from a detector with another method or parameters."""
        if not isinstance(scene, Scene):
            raise TypeError(f"got {type(scene).__name__} as the scene; pass what `describe` gives")
        return self._solve(scene, Hints.of(keep, remove, box))

    def stream(self, smoothing: float = 0.0) -> Stream:
        """For a video's frames. `smoothing`, from 0 to under 1, is the share of the past in each map."""
        return Stream(self, smoothing)

    def _detect(
        self,
        image: ImageLike,
        dtype: DTypeLike,
        threads: int,
        hints: Hints = NO_HINTS,
        stream: _core.Stream | None = None,
    ) -> NDArray[Any]:
        picture = self._load(image).in_srgb()
        return render_map(self._jobs.analyze(picture, threads, stream, hints), picture, dtype)

    def _locate(self, image: ImageLike, hints: Hints, stream: _core.Stream | None = None) -> Location:
        picture = self._load(image, self._decode_side).in_srgb()
        return Location(self._jobs.locate(picture, self.threads, stream, hints), picture.size)

    def _analyze(self, image: ImageLike, hints: Hints, stream: _core.Stream | None = None) -> Result:
        picture = self._load(image)
        borrowed = _borrows(picture, image)
        with copying(picture.pixels, self.threads) if borrowed else nullcontext(picture.pixels) as pixels:
            in_srgb = picture.in_srgb()
            solved = self._jobs.analyze(in_srgb, self.threads, stream, hints)
        own = dataclasses.replace(picture, pixels=pixels)
        return Result(solved, own, own if in_srgb is picture else in_srgb, hints, _Solver(self))

    def _solve(self, scene: Scene, hints: Hints) -> Result:
        solved = self._jobs.solve(scene._described, hints.on(scene.picture.size), self.threads)
        return Result(solved, scene.picture, scene._in_srgb, hints, _Solver(self))

    def _load(self, image: ImageLike, shrink_to: int | None = None) -> Picture:
        return load(image, channel_order=self.channel_order, max_pixels=self.max_pixels, shrink_to=shrink_to)

    def _hold(self, image: ImageLike) -> ImageLike:
        """The image in a form that the caller cannot change any more."""
        if isinstance(image, str | bytes | os.PathLike):
            return image
        picture = self._load(image)
        if _borrows(picture, image):
            return dataclasses.replace(picture, pixels=as_stored(picture.pixels, np.copy))
        return picture

    def __reduce__(self) -> tuple[Any, ...]:
        arguments, parameters = self._options
        return functools.partial(Detector, **parameters), arguments

    def __repr__(self) -> str:
        options = (f"{name}={getattr(self, name)!r}" for name in ("preset", "method", "backbone", "threads"))
        return f"Detector({', '.join(options)})"


class _Solver:
    """A result's way back to its detector. A pickled one opens the model only if it is called."""

    def __init__(self, detector: Detector) -> None:
        self._detector: Detector | None = detector
        self._recipe = detector.__reduce__()
        self.channel_order, self.max_pixels = detector.channel_order, detector.max_pixels

    def __call__(self, scene: Scene, hints: Hints) -> Result:
        if self._detector is None:
            make, arguments = self._recipe
            self._detector = make(*arguments)
        return self._detector._solve(scene, hints)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_detector": None}


class Stream:
    """Detections of consecutive frames. Smoothing follows camera pans, and starts afresh at a scene cut.

    A frame's hints hold until then too: a box chooses the subject anew, and points mend it.
    """

    def __init__(self, detector: Detector, smoothing: float) -> None:
        self.detector = detector
        self._history = _core.Stream(smoothing)
        self._lock = threading.Lock()

    def detect(
        self,
        frame: ImageLike,
        *,
        dtype: DTypeLike = np.float32,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> NDArray[Any]:
        hints = Hints.of(keep, remove, box)
        with self._lock:
            return self.detector._detect(frame, dtype, self.detector.threads, hints, self._history)

    def locate(
        self,
        frame: ImageLike,
        *,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> Location:
        with self._lock:
            return self.detector._locate(frame, Hints.of(keep, remove, box), self._history)

    def analyze(
        self,
        frame: ImageLike,
        *,
        keep: Points | None = None,
        remove: Points | None = None,
        box: BoxLike | None = None,
    ) -> Result:
        with self._lock:
            return self.detector._analyze(frame, Hints.of(keep, remove, box), self._history)

    def reset(self) -> None:
        """Forget the past frames and their hints."""
        with self._lock:
            self._history.reset()


def detect(
    image: ImageLike,
    *,
    dtype: DTypeLike = np.float32,
    keep: Points | None = None,
    remove: Points | None = None,
    box: BoxLike | None = None,
    **options: Any,
) -> NDArray[Any]:
    """The map, (height, width), float32 in 0..1. Takes hints and `Detector`'s options; reuses the model."""
    if options.get("model") is not None:
        options["model"] = Path(options["model"]).absolute()
    return _shared_detector(**options).detect(image, dtype=dtype, keep=keep, remove=remove, box=box)


_shared_detector = functools.lru_cache(maxsize=4, typed=True)(Detector)


def _borrows(picture: Picture, image: ImageLike) -> bool:
    given = image.pixels if isinstance(image, Picture) else image
    return isinstance(given, np.ndarray) and np.may_share_memory(given, picture.pixels)


def _open_cached(preset: str | None, backbone: str | None) -> Model:
    name = settings.choose_model(preset, backbone)
    return load_model(models.cached_model(name), f"Run `ifisl-fast export {name}` to make it again.")


def _open_file(path: Path, preset: str | None, backbone: str | None) -> Model:
    model = load_model(path, "Pass a file written by `ifisl-fast export`.")
    info = model.info
    if preset not in (None, info.preset) or backbone not in (None, info.backbone):
        raise ValueError(
            f"{path} holds preset {info.preset!r} with backbone {info.backbone!r}, "
            f"not {backbone or preset!r}; leave out preset and backbone to use the model's own"
        )
    return model
