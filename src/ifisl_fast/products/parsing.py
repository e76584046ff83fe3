"""Options as people type them, on a command line or in a request.

Each function takes the text, and gives the value or raises a `ValueError` that says what to pass.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from ..compositing.cutout import BLUR, parse_colour

AUTO: Final = "auto"
_COLOURS = "a colour like white, #ff8800 or 255,136,0"
_FLAGS = dict.fromkeys(("", "true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


def refusal(text: str, wanted: str) -> ValueError:
    return ValueError(f"got {text[:200]!r}; pass {wanted}")


def flag(text: str) -> bool:
    """An option that is named with no value is on."""
    if text.lower() in _FLAGS:
        return _FLAGS[text.lower()]
    raise refusal(text, "true or false")


def positive(text: str) -> int:
    return int(_number(text, int, lambda n: text.isdecimal() and n > 0, "a whole number above 0"))


def quality(text: str) -> int:
    return int(_number(text, int, lambda n: 1 <= n <= 100, "a whole number from 1 to 100"))


def share(text: str) -> float:
    return _number(text, float, lambda n: 0 <= n <= 1, "a number from 0 to 1")


def padding(text: str) -> float:
    return _number(text, float, lambda n: 0 <= n < 0.5, "a share from 0 to under 0.5, such as 0.1")


def size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"([1-9]\d{0,3})[xX]([1-9]\d{0,3})", text):
        return int(match[1]), int(match[2])
    raise refusal(text, "pixels up to 9999 a side, such as 320x180")


def aspect(text: str) -> float:
    with suppress(ValueError, ZeroDivisionError):
        width, height = re.split("[:/x]", text) if re.search("[:/x]", text) else (text, "1")
        if 0 < (ratio := float(width) / float(height)) < math.inf:
            return ratio
    raise refusal(text, "width over height, such as 16:9 or 1.5")


def point(text: str) -> tuple[float, float]:
    if match := re.fullmatch(r"(-?\d{1,9}(?:\.\d+)?), ?(-?\d{1,9}(?:\.\d+)?)", text):
        return float(match[1]), float(match[2])
    raise refusal(text, "x,y in pixels, such as 120,80")


def region(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"\d{1,9},\d{1,9}(,[1-9]\d{0,8}){2}", text):
        return tuple(map(int, text.split(",")))
    raise refusal(text, "x,y,width,height in pixels, such as 0,0,120,40")


def colour(text: str) -> tuple[int, ...]:
    with suppress(ValueError):
        return parse_colour([int(level) for level in text.split(",")] if text[:1].isdigit() else text)
    raise refusal(text, _COLOURS)


def background(text: str) -> tuple[int, ...] | str:
    """A colour, or "blur". It never names a file."""
    with suppress(ValueError):
        return BLUR if text.lower() == BLUR else colour(text)
    raise refusal(text, f"{_COLOURS}, or blur")


def pad(text: str) -> tuple[int, ...] | str | bool:
    """For `Crop`: "auto", a colour, or a flag."""
    for parse in (flag, colour):
        with suppress(ValueError):
            return AUTO if text.lower() == AUTO else parse(text)
    raise refusal(text, f"auto, or {_COLOURS}")


def _number(text: str, kind: Callable[[str], float], fits: Callable[[float], bool], wanted: str) -> float:
    with suppress(ValueError):
        if fits(number := kind(text)):
            return number
    raise refusal(text, wanted)
