"""Real model files with no weights, in which bright pixels are the objects.

Pure red is lettering, and a picture that is mostly bright is a graphic.
"""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ifisl_fast.export.model_file import model_file

_CONSTANTS = {"grey": 128, "eighth": 1 / 8, "full": 255, "ten": 10, "redness": [[1 / 8], [0], [-1 / 8]]}
_NODES = [
    ("Cast", ["image"], "shallow", {"to": TensorProto.FLOAT}),
    ("Mul", ["shallow", "shallow"], "deep", {}),
    ("ReduceMean", ["shallow"], "light", {"axes": [3]}),
    ("Sub", ["light", "grey"], "heads", {}),
    ("Mul", ["heads", "eighth"], "objectness", {}),
    ("ReduceMean", ["light"], "mean", {}),
    ("Div", ["mean", "full"], "expected_iou", {}),
    ("MatMul", ["shallow", "redness"], "red", {}),
    ("Sub", ["red", "ten"], "lettering", {}),
    ("Sub", ["mean", "grey"], "graphic", {}),
    ("Flatten", ["light"], "of_a_later_release", {}),
]


def toy_graph(outputs=("deep", "objectness"), side=None):
    graph = helper.make_graph(
        [helper.make_node(op, inputs, [name], name, **attributes) for op, inputs, name, attributes in _NODES],
        "toy",
        [helper.make_tensor_value_info("image", TensorProto.UINT8, [1, side, side, 3])],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * (2 if "later" in name else 4))
            for name in outputs
        ],
        [numpy_helper.from_array(np.float32(value), name) for name, value in _CONSTANTS.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def toy_file(outputs=("deep", "objectness"), **changes):
    facts = {"preset": "toy", "backbone": "brightness", "precision": "exact", "tuning": {}}
    return model_file(toy_graph(outputs), **{**facts, "input_side": 96, "input_fit": "area", **changes})


def toy_model(folder, outputs=("deep", "objectness"), **changes):
    path = folder / f"toy-{len(list(folder.iterdir()))}.onnx"
    path.write_bytes(toy_file(outputs, **changes))
    return path


def bright_box(width=200, height=150, box=(70, 40, 70, 60)):
    """A picture whose object the toys find, and its mask."""
    x, y, box_width, box_height = box
    mask = np.zeros((height, width), bool)
    mask[y : y + box_height, x : x + box_width] = True
    noise = np.random.default_rng(0).integers(30, 70, (height, width, 3))
    return (noise + mask[..., None] * (180, 150, 120)).astype(np.uint8), mask
