"""What each route takes, and what it makes of a picture."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from fastapi import Response
from fastapi.responses import JSONResponse

from ..detection.detector import Detector
from ..images.encoding import FORMATS, format_named
from ..models.registry import CUTOUT_PRESET, PRESETS
from ..products import parsing
from ..products.findings import Finding
from ..products.rembg import preset_for, remove
from ..products.rendering import render
from ..products.tasks import Crop, Cutout, Map, Task
from .detectors import OFFERED, Detectors
from .fields import Field
from .workers import Check

HEADERS = "X-Geometry", "X-Notes"
NO_URLS = "this service fetches no URL; download the picture, and POST it as the form's `file`"
# rembg's other extras name a file, a paid service or a kind of clothes.
_EXTRAS = {"sam_prompt", "putalpha", "sam_model", "sam_quant", "vitmatte_model"}


class Call(NamedTuple):
    image: bytes
    values: dict[str, Any]
    detectors: Detectors
    check: Check

    def given(self, *groups: Mapping[str, Field]) -> dict[str, Any]:
        return {name: self.values[name] for group in groups for name in group if name in self.values}

    def detector(self, usual: str = PRESETS[0]) -> Detector:
        asked = self.values.get("preset")
        return self.detectors.exactly(asked) if asked else self.detectors.nearest(usual)


class Route(NamedTuple):
    summary: str
    answer: Callable[[Call], Response]
    fields: Mapping[str, Field]
    media_type: str = "image/*"
    reads_frames: bool = True


def _url(_: str) -> NoReturn:
    raise ValueError(NO_URLS)


def _extras(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(extras := json.loads(text or "{}"), dict) and extras.keys() <= _EXTRAS:
            return extras
    raise parsing.refusal(text, "a JSON object with sam_prompt or putalpha")


def _level(text: str) -> int:
    if text.isdecimal() and len(text) <= 3 and int(text) <= 255:
        return int(text)
    raise parsing.refusal(text, "a whole number from 0 to 255")


def _flag(help: str) -> Field:
    return Field(parsing.flag, help, "boolean")


_URL = {"url": Field(_url, None)}
_HINTS = {
    "keep": Field(parsing.point, "x,y on the object", "array"),
    "remove": Field(parsing.point, "x,y off the object", "array"),
    "box": Field(parsing.region, "x,y,width,height around the object"),
}
_DETECTION = {"preset": Field(str, ", ".join(OFFERED))} | _HINTS | _URL
_FILE = {
    "format": Field(format_named, f"{', '.join(FORMATS)}; default: png, or for a crop the input's own"),
    "quality": Field(parsing.quality, "1 to 100, for a JPEG, WebP or AVIF", "integer"),
    "keep_credits": _flag("keep the input's author and copyright notice"),
}
_CUTOUT = {
    "background": Field(parsing.background, "a colour or blur; in a form, also a picture", takes_file=True),
    "size": Field(parsing.size, "WxH of a canvas, with the object centred on it"),
    "padding": Field(parsing.padding, "the share of the canvas that is free on each side", "number"),
    "shadow": _flag("put a soft shadow under the object"),
}
_CROP = {
    "aspect": Field(parsing.aspect, "W:H of the crop"),
    "size": Field(parsing.size, "WxH to resize the crop to"),
    "protect": Field(parsing.region, "x,y,width,height of a region to keep", "array"),
    "zoom": Field(str, "head or object, to crop tightly"),
    "pad": Field(
        parsing.pad, "true or a colour, to pad instead of cutting; auto, only to keep lettering whole"
    ),
}
_IGNORED = "accepted, and changes nothing"
_REMBG = {
    "model": Field(preset_for, "one of rembg's general models, or a preset"),
    "om": _flag("only the mask"),
    "ppm": _flag("make the mask binary, with a smooth outline"),
    "bgc": Field(lambda text: parsing.colour(text) if text else None, "the background, r,g,b or r,g,b,a"),
    "extras": Field(_extras, "JSON, with sam_prompt or putalpha"),
    **dict.fromkeys(["a", "dc", "vm"], _flag(_IGNORED)),
    **dict.fromkeys(["af", "ab", "ae"], Field(_level, _IGNORED, "integer")),
}


def _rendered(call: Call, task: Task, detector: Detector) -> Response:
    made = render(detector, call.image, task, before_frame=call.check, **call.given(_FILE, _HINTS))
    # Proxies limit a header's length, so the lists of boxes are left to /locate.
    brief = {name: value for name, value in (made.geometry or {}).items() if name not in ("boxes", "heads")}
    headers = dict(zip(HEADERS, map(json.dumps, (brief, made.notes[:10])), strict=True))
    return Response(made.content, media_type=f"image/{made.format}", headers=headers)


def _map(call: Call) -> Response:
    return _rendered(call, Map(), call.detector())


def _cutout(call: Call) -> Response:
    return _rendered(call, Cutout(**call.given(_CUTOUT)), call.detector(CUTOUT_PRESET))


def _crop(call: Call) -> Response:
    return _rendered(call, Crop(**call.given(_CROP)), call.detector())


def _locate(call: Call) -> Response:
    location, more = call.detector().locate(call.image, **call.given(_HINTS)), {}
    if options := call.given(_CROP):
        more["crop"] = Crop(**options).box_for([location])
    return JSONResponse(Finding.of(location, **more).geometry)


def _remove(call: Call) -> Response:
    get = call.values.get
    content = remove(
        call.image,
        session=call.detectors.nearest(get("model", CUTOUT_PRESET)),
        only_mask=get("om", False),
        post_process_mask=get("ppm", False),
        bgcolor=get("bgc"),
        **get("extras", {}),
    )
    return Response(content, media_type="image/png")


ROUTES = {
    "/map": Route("The saliency map", _map, _FILE | _DETECTION),
    "/cutout": Route("The objects without their background", _cutout, _CUTOUT | _FILE | _DETECTION),
    "/crop": Route("The crop that best keeps the objects", _crop, _CROP | _FILE | _DETECTION),
    "/locate": Route(
        "Size, confidence, focus, boxes and heads; and with any of a crop's options, its box",
        _locate,
        _CROP | _DETECTION,
        "application/json",
        reads_frames=False,
    ),
    "/api/remove": Route(
        "A cut-out, as from rembg's server", _remove, _REMBG | _URL, "image/png", reads_frames=False
    ),
}
