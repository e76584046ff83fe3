"""Checks of a detector's options. The parameters' ranges are the core's, and their values a model's."""

import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..models.registry import BACKBONES, MODELS, PRESETS


class Parameter(NamedTuple):
    kind: type[bool] | type[int] | type[float]
    least: float
    most: float
    help: str
    group: str


PARAMETERS = {row[0]: Parameter(*row[1:]) for row in _core.parameter_list()}


def parameter_help(group: str | None = None) -> dict[str, str]:
    """What each of `Detector`'s keyword parameters means: all, or the group "user", "paper" or "tuned"."""
    check_choice("group", group, (*dict.fromkeys(each.group for each in PARAMETERS.values()), None))
    return {name: each.help for name, each in PARAMETERS.items() if group in (None, each.group)}


def check_choice(name: str, value: object, choices: tuple[str | None, ...]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def choose_model(preset: str | None, backbone: str | None) -> str:
    """The name of the cached model that these options ask for."""
    check_choice("preset", preset, (*PRESETS, None))
    check_choice("backbone", backbone, (*BACKBONES, None))
    for (its_preset, its_backbone), name in MODELS.items():
        if preset in (None, its_preset) and backbone in (None, its_backbone):
            return name
    raise ValueError(f"preset {preset!r} has no backbone {backbone!r}; leave one of them out")


def choose_threads(threads: int | None) -> int:
    if threads is None:
        return _core.default_threads()
    if isinstance(threads, bool) or not isinstance(threads, numbers.Integral):
        raise TypeError(f"threads must be a whole number or None, not {threads!r}")
    if not 1 <= threads <= _core.MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {_core.MAX_THREADS}, not {threads}")
    return int(threads)


def checked_changes(method: str, changes: Mapping[str, Any]) -> dict[str, float]:
    """All the checks that need no model, so that a slip is refused before any download."""
    check_choice("method", method, _core.METHODS)
    scratch, checked = _core.Parameters(method), {}
    for name, value in changes.items():
        if name not in PARAMETERS:
            raise TypeError(
                f"there is no option or parameter named {name!r}; see ifisl_fast.parameter_help()"
            )
        if not isinstance(value, numbers.Real | np.bool_):
            raise TypeError(f"{name} must be {PARAMETERS[name].kind.__name__}, not {value!r}")
        number: Any = value
        checked[name] = float(max(min(number, 1e300), -1e300) if isinstance(value, int) else number)
        scratch.set(name, checked[name])
    return checked


def values_of(parameters: _core.Parameters) -> dict[str, bool | int | float]:
    """Reals come back as they were written, not as their nearest float32."""
    values = {name: each.kind(parameters.get(name)) for name, each in PARAMETERS.items()}
    return {name: float(str(np.float32(v))) if isinstance(v, float) else v for name, v in values.items()}
