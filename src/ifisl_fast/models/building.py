"""From a model's name to the bytes of its file."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from tqdm import tqdm

from .. import _core
from ..errors import ModelError
from ..export import matte
from ..export.architecture import Architecture
from ..export.assembly import BACKBONES, assemble, reads_attention
from ..export.calibration import calibrate
from ..export.graph import Graph
from ..export.int8 import Int8Graph, Ranges
from ..export.matte import MatteNetwork
from ..export.model_file import model_file
from ..export.ops import Array, Weights
from ..export.read_back import read_back
from ..export.trained import Trained, read_trained
from ..images import load
from .cache import DATA, folders_of, shipped_model
from .recipe import Recipe, read_recipe
from .weights import backbone_weights


def build(name: str, precision: str, weights_file: Path | None, head_file: Path | None) -> bytes:
    recipe = read_recipe(name)
    if head_file and not recipe.architecture.head:
        raise ValueError(f"{name} has no head; pass one only for a learned preset")
    if weights_file and recipe.architecture.head:
        backbone_weights(recipe, weights_file)  # a wrong file is named, even where none is needed
    if (shipped := shipped_model(name, precision)) and not head_file:
        return shipped.read_bytes()
    # Progress is shown only on a terminal.
    with tqdm(desc=f"exporting {name}", bar_format="{desc}", disable=None, leave=False):
        try:
            if recipe.architecture.head:
                return build_trained(recipe, _trained(recipe, head_file), precision, weights_file)
            if reads_attention(recipe.architecture):  # its products find their ranges at run time
                weights = published_backbone(recipe, recipe.architecture, weights_file)
                return _serialized(recipe, recipe.architecture, weights, None if precision == "float" else {})
            weights, pinned = backbone_weights(recipe, weights_file)
            ranges = (
                None
                if precision == "float"
                else _stored_ranges(name)
                if pinned
                else photo_ranges(recipe, weights)
            )
            return _serialized(recipe, recipe.architecture, weights, ranges)
        except KeyError as error:
            raise ModelError(
                f"{head_file or weights_file or recipe.source.repository} does not fit {name}: it has no "
                f"tensor {error.args[0]}. Pass the file that belongs to this model"
            ) from None


def shipped_training(recipe: Recipe) -> Trained:
    """With its matte's networks, if it has any."""
    file = (DATA / recipe.name / "int8.onnx").read_bytes()
    graphs = {
        graph.role: read_back(onnx.load_from_string(file[graph.offset : graph.offset + graph.size]))
        for graph in _core.read_model_info(file).graphs
    }
    scene = graphs.pop("scene")
    return Trained(recipe.architecture, *scene, mattes={role: MatteNetwork(*x) for role, x in graphs.items()})


def _trained(recipe: Recipe, head_file: Path | None) -> Trained:
    trained = read_trained(head_file) if head_file else shipped_training(recipe)
    if trained.architecture.backbone != recipe.architecture.backbone or trained.base not in (
        None,
        recipe.source.sha256,
    ):
        raise ModelError(
            f"the head {head_file} was trained for another model than {recipe.name}; export that one"
        )
    return trained


def published_backbone(recipe: Recipe, architecture: Architecture, file: Path | None = None) -> Weights:
    return BACKBONES[architecture.backbone].fold(backbone_weights(recipe, file)[0], architecture)


def all_weights(recipe: Recipe, trained: Trained, file: Path | None = None) -> dict[str, Array]:
    return trained.onto(published_backbone(recipe, trained.architecture, file) if trained.base else {})


def build_trained(
    recipe: Recipe, trained: Trained, precision: str, weights_file: Path | None = None
) -> bytes:
    if trained.format == 1:  # it goes with the values that its release had
        pairs = (
            pair.split("=") for pair in _core.format_1_tuning(folders_of(recipe.name)[0].name).split(",")
        )
        recipe = replace(recipe, tuning={name: float(value) for name, value in pairs}, tokens={})
    weights = all_weights(recipe, trained, weights_file)
    ranges = trained.ranges if precision == "int8" else None
    return _serialized(recipe, trained.architecture, weights, ranges, trained.mattes)


def photo_ranges(recipe: Recipe, weights: Weights) -> Ranges:
    """A headless model's ranges on the photos in the package."""
    return calibrate(assemble(Graph(None), recipe.architecture, weights), zip(_sample_photos()))


def _sample_photos() -> Iterator[Array]:
    """As RGB, with sides that are multiples of 16."""
    for name in ("astronaut", "camera", "cat", "coffee", "rocket"):
        pixels = load(DATA / "photos" / f"{name}.jpg").pixels
        height, width = (side // 16 * 16 for side in pixels.shape[:2])
        yield np.ascontiguousarray(np.broadcast_to(pixels[:height, :width], (height, width, 3)))


def _stored_ranges(name: str) -> Ranges:
    ranges: Ranges = json.loads((DATA / name / "ranges.json").read_bytes())
    return ranges


def _serialized(
    recipe: Recipe,
    architecture: Architecture,
    weights: Weights,
    ranges: Ranges | None,
    mattes: Mapping[str, MatteNetwork] = {},
) -> bytes:
    """In float, if there are no `ranges`."""
    side = architecture.side if architecture.head or reads_attention(architecture) else None
    graph = Graph(side) if ranges is None else Int8Graph(side, ranges)
    suits = replace(architecture, head=None) == replace(recipe.architecture, head=None)
    tokens = recipe.tokens if suits else None
    model = assemble(graph, architecture, weights, tokens).model()
    return model_file(
        model,
        preset=recipe.preset,
        backbone=architecture.backbone,
        precision="float" if ranges is None else "int8",
        input_side=architecture.side,
        input_fit="square" if side else "area",
        tuning=recipe.tuning,
        further_graphs=_matte_graphs(recipe, mattes, int8=ranges is not None),
    )


def _matte_graphs(
    recipe: Recipe, own: Mapping[str, MatteNetwork], *, int8: bool
) -> dict[str, onnx.ModelProto]:
    """The shipped networks, but for those that a head has of its `own`."""
    networks, graphs = dict(own), {}
    if recipe.matte.keys() - own.keys():
        networks = dict(shipped_training(recipe).mattes) | networks
    for role, shape in recipe.matte.items():
        graph = Int8Graph(None, networks[role].ranges) if int8 else Graph(None)
        graphs[role] = matte.assemble_matte(graph, role, shape, networks[role].weights).model()
    return graphs
