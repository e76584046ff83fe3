"""The model file: what it may hold, what is refused, and the files of earlier formats."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ifisl_fast import Detector, ModelError, _core
from ifisl_fast.detection.settings import values_of
from ifisl_fast.runtime import open_session
from ifisl_fast.runtime.sessions import Model
from tests.scenes import iou
from tests.test_properties import assert_proper, seeded
from tests.toys import bright_box, toy_file, toy_graph, toy_model

IMAGE, OBJECT = bright_box()
# Toy graphs that release 0.1.0 wrote as model files, with the parameters and the maps that it gave.
FORMAT_1 = Path(__file__).parent / "stored" / "model-format-1"
# The same from 0.2.0. Its `studio` joins a narrow network to that release's real mask and edge graphs.
FORMAT_2 = FORMAT_1.with_name("model-format-2")


def edited(model, key, value, *, seal=True):
    proto = onnx.load_from_string(model)
    entries = {entry.key: entry.value for entry in proto.metadata_props} | {f"ifisl.{key}": value}
    onnx.helper.set_model_props(proto, {name: text for name, text in entries.items() if text is not None})
    model = proto.SerializeToString()
    return edited(model, "checksum", _core.model_checksum(model), seal=False) if seal else model


@pytest.mark.parametrize("outputs", [("deep", "objectness"), ("deep", "shallow"), ("deep",)], ids=str)
def test_a_new_preset_and_backbone_need_no_change_to_the_core(tmp_path, outputs):
    path = toy_model(tmp_path, outputs, preset="next year's", backbone="net-9", precision="int4")
    detector = Detector("next year's", backbone="net-9", model=path)
    assert (detector.preset, detector.backbone, detector.precision) == ("next year's", "net-9", "int4")
    assert iou(detector.detect(IMAGE) > 0.5, OBJECT) > 0.8


def test_tuning_comes_from_the_file_for_each_method(tmp_path):
    path = toy_model(tmp_path, tuning={"superpixels": 77, "rounds": 3, "point-to-set": {"rounds": 5}})
    ifisl, point_to_set = (Detector(model=path, method=method).parameters for method in _core.METHODS)
    assert (ifisl["superpixels"], ifisl["rounds"]) == (77, 3)
    assert (point_to_set["superpixels"], point_to_set["rounds"]) == (77, 5)
    assert Detector(model=path, rounds=2).parameters["rounds"] == 2


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tuning": {"superpixel": 3}}, "no parameter named 'superpixel'"),
        ({"tuning": {"ifisl": {"rounds": 0}}}, "rounds must be"),
        ({"tuning": {"superpixels": 1500, "working_side": 64}}, "under 8 pixels"),
        ({"input_side": 8}, "input_side"),
        ({"outputs": ("objectness",)}, "outputs"),
        ({"further_graphs": {"a,b": toy_graph()}}, "graphs"),
    ],
)
def test_the_writer_refuses_what_no_host_could_use(changes, words):
    with pytest.raises(ValueError, match=words):
        toy_file(**changes)


def test_what_a_later_release_adds_is_passed_over(tmp_path):
    unrunnable = toy_graph()
    unrunnable.graph.node[0].op_type = "OfALaterRuntime"
    newer = toy_file(("deep", "of_a_later_release", "objectness"), further_graphs={"later": unrunnable})
    (path := tmp_path / "newer.onnx").write_bytes(edited(newer, "tuning", "later_option=some text,rounds=4"))
    expected = Detector(model=toy_model(tmp_path)).detect(IMAGE)
    np.testing.assert_array_equal(Detector(model=path).detect(IMAGE), expected)


@pytest.mark.parametrize("further", [{}, {"a": toy_graph(["heads"], 8), "b": toy_graph(["deep"])}], ids=len)
def test_the_file_is_an_onnx_model_of_its_first_graph(further):
    file = toy_file(further_graphs=further)
    onnx.checker.check_model(file)
    deep, _ = open_session(file, 1).run(None, {"image": IMAGE[None]})
    np.testing.assert_array_equal(deep[0], IMAGE.astype(np.float32) ** 2)

    model = Model(file)
    assert [graph.role for graph in model.info.graphs] == ["scene", *further]
    for graph, written in zip(model.info.graphs[1:], further.values(), strict=True):
        assert file[graph.offset : graph.offset + graph.size] == written.SerializeToString()
    if further:
        tile = IMAGE[None, :8, :8].copy()
        np.testing.assert_allclose(
            model.run(1, {"image": tile}, 1)["heads"][..., 0], tile.mean(3) - 128, 1e-5
        )


def test_a_scene_keeps_the_heads_and_the_expected_iou(tmp_path, internals):
    path = toy_model(tmp_path, ("deep", "objectness", "heads", "expected_iou"), input_fit="square")
    image = bright_box(96, 96, (20, 30, 40, 50))[0]
    scene = Detector(model=path).describe(image)._described
    np.testing.assert_allclose(internals.heads(scene), image.mean(2) - 128, atol=1e-4)
    assert internals.expected_iou(scene) == pytest.approx(image.mean() / 255, abs=1e-3)
    assert internals.expected_iou(Detector(model=toy_model(tmp_path)).describe(image)._described) is None


@pytest.mark.parametrize("preset", ["fast", "quality", "paper"])
@pytest.mark.parametrize("method", _core.METHODS)
def test_format_1_keeps_its_parameters_and_its_maps(preset, method):
    detector = Detector(model=FORMAT_1 / f"{preset}.onnx", method=method)
    then = json.loads((FORMAT_1 / f"{preset}.json").read_text())[method]
    assert detector.preset == preset
    assert values_of(detector._parameters).items() >= then.items()
    assert distance_from_stored(FORMAT_1, preset, method) < 0.002


def distance_from_stored(folder, name, method):
    """From the map that the file's own release made. Edge fitting is the library's, and so is left out."""
    detector, stem = Detector(model=folder / f"{name}.onnx", method=method), f"{name}-{method}"
    if detector.parameters["refinement"]:
        detector, stem = (
            Detector(model=folder / f"{name}.onnx", method=method, refinement=False),
            f"{stem}-unrefined",
        )
    return np.abs(
        detector.detect(folder / "photo.png") - np.asarray(Image.open(folder / f"{stem}.png")) / 255
    ).mean()


def stored_map(name):
    return np.asarray(Image.open(FORMAT_2 / f"{name}.png")) / 255


@pytest.mark.parametrize("name", ["fast", "quality", "studio", "paper", "attention"])
@pytest.mark.parametrize("method", _core.METHODS)
def test_format_2_keeps_its_parameters(name, method):
    detector = Detector(model=FORMAT_2 / f"{name}.onnx", method=method)
    then = json.loads((FORMAT_2 / f"{name}.json").read_text())[method]
    assert detector.preset == {"attention": "paper"}.get(name, name)
    assert values_of(detector._parameters).items() >= then.items()


@pytest.mark.parametrize("name", ["fast", "quality", "paper", "attention"])
@pytest.mark.parametrize("method", _core.METHODS)
def test_format_2_keeps_its_maps(name, method):
    assert distance_from_stored(FORMAT_2, name, method) < 0.002


@pytest.mark.parametrize(
    ("name", "hints"),
    [
        ("plain", {}),
        ("clicks", {"keep": [(515, 200)], "remove": [(470, 470)]}),
        ("box", {"box": (180, 10, 200, 260)}),
    ],
)
def test_studio_of_format_2_keeps_its_mattes(name, hints):
    """The photo is larger than the mask graph's input, so the edge graph runs too."""
    alpha = Detector(model=FORMAT_2 / "studio.onnx").detect(FORMAT_2 / "large.jpg", **hints)
    assert np.abs(alpha - stored_map(f"studio-{name}")).mean() < 0.01
    unhinted = stored_map("studio-plain")
    assert all(unhinted[y, x] < 0.5 < alpha[y, x] for x, y in hints.get("keep", ()))
    assert all(unhinted[y, x] > 0.5 > alpha[y, x] for x, y in hints.get("remove", ()))
    if "box" in hints:
        x, y, width, height = hints["box"]
        assert np.count_nonzero(alpha) == np.count_nonzero(alpha[y : y + height, x : x + width])


def is_label(text):
    return 0 < len(text) <= 64 and text.isascii() and text.isprintable()


def is_whole(text, least, most):
    return text.isascii() and text.isdecimal() and least <= int(text) <= most


VALID = {
    "format": lambda text: is_whole(text, 2, 2),
    "preset": is_label,
    "backbone": is_label,
    "precision": is_label,
    "input_side": lambda text: is_whole(text, 64, 1024),
    "input_fit": lambda text: text in ("square", "area"),
    "graphs": lambda text: text == "scene",
    "scene.inputs": lambda text: text == "image:9x9x3",
    "scene.outputs": lambda text: "deep" in text.split(","),
}
TEXTS = ["2", "64", "square", "scene", "scene,matte", "deep", "heads,deep", "image:9x9x3", "image:9x9", ""]


@pytest.mark.parametrize("key", VALID)
@settings(seeded, max_examples=30)
@given(value=st.none() | st.text(max_size=8) | st.integers(-5, 2000).map(str) | st.sampled_from(TEXTS))
def test_a_fact_is_accepted_if_and_only_if_it_is_valid_and_sealed(key, value):
    original = toy_file()
    unsealed, sealed = (edited(original, key, value, seal=seal) for seal in (False, True))
    if unsealed != sealed:
        with pytest.raises(ModelError):
            _core.read_model_info(unsealed)
    if value is not None and VALID[key](value):
        assert "deep" in _core.read_model_info(sealed).outputs
    else:
        with pytest.raises(ModelError):
            _core.read_model_info(sealed)


@pytest.mark.parametrize(
    ("key", "value"),
    [("input_side", "64"), ("input_fit", "square"), ("scene.outputs", "deep"), ("tuning", None)],
)
def test_an_edited_model_that_is_valid_detects(tmp_path, key, value):
    (path := tmp_path / "edited.onnx").write_bytes(edited(toy_file(), key, value))
    result = Detector(model=path).analyze(IMAGE)
    assert_proper(result, IMAGE.shape)
    assert iou(result.mask(), OBJECT) > 0.7


@pytest.mark.parametrize(
    "tuning", ["rounds", "rounds=", "rounds=2x", "rounds=0", "rounds=1,", "sharpness=nan"]
)
def test_bad_tuning_is_refused(tuning):
    with pytest.raises(ModelError, match="tuning entry is not valid"):
        _core.read_model_info(edited(toy_file(), "tuning", tuning))


def test_damage_to_any_graph_is_noticed_and_so_is_any_cut():
    further = toy_graph(["heads"])
    file = toy_file(further_graphs={"matte": further})
    for graph in (toy_graph().graph, further):
        start = file.index(content := graph.SerializeToString())
        for at in range(start, start + len(content)):
            with pytest.raises(ModelError, match="checksum"):
                _core.read_model_info(file[:at] + bytes([file[at] ^ 4]) + file[at + 1 :])
    for size in range(len(file)):
        with pytest.raises(ModelError):
            _core.read_model_info(file[:size])


def test_newer_and_foreign_models_say_so():
    newer = _core.MODEL_FORMAT + 1
    with pytest.raises(ModelError, match=rf"format {newer}, newer.*upgrade"):
        _core.read_model_info(edited(toy_file(), "format", str(newer), seal=False))
    with pytest.raises(ModelError, match="not written by `ifisl-fast export`"):
        _core.read_model_info(toy_graph().SerializeToString())
