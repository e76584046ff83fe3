"""Checks of a detector's options. The parameters' defaults and ranges are the core's."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core

_PARAMETERS = {name: (kind, text) for name, kind, _, _, text in _core.parameter_list()}
_PRESET_OF_BACKBONE = {"resnet18": "fast", "dinov2-small": "quality", "vgg19": "paper", "vgg16": "paper"}
_MAX_THREADS = 256


def parameter_help() -> dict[str, str]:
    """What each of `Detector`'s keyword parameters means."""
    return {name: text for name, (_, text) in _PARAMETERS.items()}


def check_choice(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def choose_preset(preset: str | None, backbone: str | None) -> str | None:
    """The preset that these options ask for, if any."""
    check_choice("preset", preset, ("fast", "quality", "paper", None))
    check_choice("backbone", backbone, (*_PRESET_OF_BACKBONE, None))
    own = _PRESET_OF_BACKBONE[backbone] if backbone else preset
    if preset not in (None, own):
        raise ValueError(
            f"backbone {backbone!r} belongs to preset {own!r}, not {preset!r}; leave one of them out"
        )
    return own


def choose_threads(threads: int | None) -> int:
    if threads is None:
        return _core.default_threads()
    if isinstance(threads, bool) or not isinstance(threads, numbers.Integral):
        raise TypeError(f"threads must be a whole number or None, not {threads!r}")
    if not 1 <= threads <= _MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {_MAX_THREADS}, not {threads}")
    return int(threads)


def make_parameters(preset: str, method: str, changes: Mapping[str, Any]) -> _core.Parameters:
    check_choice("method", method, ("ifisl", "point-to-set"))
    parameters = _core.Parameters(preset, method)
    for name, value in changes.items():
        if name not in _PARAMETERS:
            raise TypeError(
                f"there is no option or parameter named {name!r}; see ifisl_fast.parameter_help()"
            )
        if not isinstance(value, numbers.Real | np.bool_):
            raise TypeError(f"{name} must be {_PARAMETERS[name][0].__name__}, not {value!r}")
        parameters.set(name, max(min(value, 1e300), -1e300))  # type: ignore[arg-type]
    return parameters


def values_of(parameters: _core.Parameters) -> dict[str, bool | int | float]:
    """Reals come back as they were written, not as their nearest float32."""
    values = {name: kind(parameters.get(name)) for name, (kind, _) in _PARAMETERS.items()}
    return {name: float(str(np.float32(v))) if isinstance(v, float) else v for name, v in values.items()}
