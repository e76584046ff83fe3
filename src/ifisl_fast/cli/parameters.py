"""The text of --help-parameters."""

import textwrap

from .. import _core
from ..detection.settings import PARAMETERS, Parameter, choose_model, values_of
from ..models.recipe import read_recipe
from ..models.registry import PRESETS

_GROUPS = {
    "user": "To suit your pictures",
    "paper": "The papers'",
    "tuned": "Tuned with each model's weights",
}


def parameter_table() -> str:
    """Each parameter's range, meaning and defaults. They come from the recipes, so no model is opened."""
    method = _core.METHODS[0]
    plain = values_of(_core.Parameters(method))
    tunings = {preset: read_recipe(choose_model(preset, None)).tuning for preset in PRESETS}
    defaults = {preset: plain | tuning | tuning.get(method, {}) for preset, tuning in tunings.items()}
    lines = [f"Change one with --set NAME=VALUE. The defaults are those of --method {method}."]
    for group, title in _GROUPS.items():
        lines += ["", f"{title}:"]
        for name, parameter in PARAMETERS.items():
            if parameter.group == group:
                values = {preset: str(own[name]).lower() for preset, own in defaults.items()}
                lines.append(f"  {name:<23}{_range(parameter)}; default: {_by_preset(values)}")
                lines.append(textwrap.indent(textwrap.fill(parameter.help, 75), " " * 25))
    return "\n".join(lines)


def _by_preset(values: dict[str, str]) -> str:
    first, *others = set(values.values())
    return ", ".join(f"{preset} {value}" for preset, value in values.items()) if others else first


def _range(parameter: Parameter) -> str:
    return "true or false" if parameter.kind is bool else f"{parameter.least:.10g} to {parameter.most:.10g}"
