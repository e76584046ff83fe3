"""Writes model files. The core reads them, and docs/cpp.md describes their format."""

from collections.abc import Mapping
from typing import Any, Literal

import onnx

from .. import _core
from ..errors import ModelError

Tuning = Mapping[str, Any]
"""Parameters by name. A method's name holds a mapping of those for that method alone."""


def model_file(
    graph: onnx.ModelProto,
    *,
    preset: str,
    backbone: str,
    precision: str,
    input_side: int,
    input_fit: Literal["square", "area"],
    tuning: Tuning,
    further_graphs: Mapping[str, onnx.ModelProto] | None = None,
) -> bytes:
    """The bytes of a model file, which is also a valid ONNX file of `graph`.

    `graph` goes from the shrunk picture, "image", to the scene. Each input's and output's name is its role,
    and so is each key of `further_graphs`. `preset`, `backbone` and `precision` are free labels.
    """
    further = dict(further_graphs or {})
    facts = {
        "format": _core.MODEL_FORMAT,
        "preset": preset,
        "backbone": backbone,
        "precision": precision,
        "input_side": input_side,
        "input_fit": input_fit,
        "graphs": ",".join(["scene", *further]),
        "tuning": _changes({name: value for name, value in tuning.items() if name not in _core.METHODS}),
    }
    facts |= {f"tuning.{method}": _changes(tuning[method]) for method in _core.METHODS if method in tuning}
    for role, model in {"scene": graph, **further}.items():
        facts[f"{role}.inputs"] = ",".join(map(_input, model.graph.input))
        facts[f"{role}.outputs"] = ",".join(output.name for output in model.graph.output)

    # Protobuf messages merge when they are joined, so the caller's model is left as it is.
    first = graph.SerializeToString() + _metadata(facts)
    rest = b"".join(_further_model(model.SerializeToString()) for model in further.values())
    file: bytes = first + _metadata({"checksum": _core.model_checksum(first + rest)}) + rest
    try:
        info = _core.read_model_info(file)
    except ModelError as error:
        raise ValueError(f"these graphs and facts make no model: {error}") from None
    for method in _core.METHODS:
        info.parameters(method, {})  # refuses values that do not fit together
    return file


def _changes(values: Tuning) -> str:
    scratch = _core.Parameters(_core.METHODS[0])
    for name, value in values.items():
        scratch.set(name, value)  # readers pass over an unknown name, so a misspelt one has to stop here
    return ",".join(f"{name}={float(value)!r}" for name, value in values.items())


def _input(tensor: onnx.ValueInfoProto) -> str:
    sides = [side.dim_value for side in tensor.type.tensor_type.shape.dim]  # 0 where it is free
    if len(sides) != 4:
        raise ValueError(f"the input {tensor.name!r} must be declared as [1, height, width, channels]")
    return f"{tensor.name}:{'x'.join(map(str, sides[1:]))}"


def _metadata(facts: Mapping[str, object]) -> bytes:
    holder = onnx.ModelProto()
    onnx.helper.set_model_props(holder, {_core.FACT_PREFIX + key: str(fact) for key, fact in facts.items()})
    return bytes(holder.SerializeToString())


def _further_model(model: bytes) -> bytes:
    length_delimited = 2
    return _varint(8 * _core.FURTHER_MODEL_FIELD + length_delimited) + _varint(len(model)) + model


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + _varint(value // 128)
