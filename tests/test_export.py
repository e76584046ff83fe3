"""The exported graphs, against their publishers' own networks."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import numpy_helper
from PIL import Image
from safetensors.numpy import load_file, save_file

from ifisl_fast import Detector, _core
from ifisl_fast.errors import ModelError
from ifisl_fast.export import merging
from ifisl_fast.export.architecture import Architecture
from ifisl_fast.export.assembly import BACKBONES, assemble
from ifisl_fast.export.calibration import best_range
from ifisl_fast.export.graph import Graph
from ifisl_fast.export.int8 import Int8Graph, quantize_weight
from ifisl_fast.export.ops import Filter
from ifisl_fast.export.read_back import read_back
from ifisl_fast.export.trained import Trained, read_trained, serialized
from ifisl_fast.models import cached_model, export
from ifisl_fast.models.building import published_backbone
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.weights import backbone_weights
from ifisl_fast.runtime.sessions import open_session
from tests.seeded import seeded_vgg19_weights

torch = pytest.importorskip("torch")
F = torch.nn.functional

STORED = Path(__file__).parent / "stored"


def resized(photo, width, height):
    return np.array(Image.fromarray(photo).resize((width, height), Image.BILINEAR))


def run(model, image):
    session = open_session(model, 1)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"image": image[None]}), strict=True))


def normalized(image):
    x = (torch.from_numpy(image) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    return x.permute(2, 0, 1)[None]


def tensors(weights):
    return {name: torch.tensor(value) for name, value in weights.items()}


def assert_close(ours, theirs):
    theirs = theirs.permute(0, 2, 3, 1).numpy()
    assert ours.shape == theirs.shape
    assert np.abs(ours - theirs).max() < 1e-3 * np.abs(theirs).max()


def cosine(a, b):
    a, b = a.ravel().astype(float), b.ravel().astype(float)
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.fixture(scope="module")
def timm():
    """It imports torchvision, which its networks do not use, and which does not load beside every torch."""
    parts = (
        "",
        ".ops",
        ".ops.misc",
        ".datasets",
        ".transforms",
        ".transforms.functional",
        ".models.feature_extraction",
    )
    stand_ins = {f"torchvision{part}": MagicMock() for part in parts}
    stand_ins["torchvision.ops.misc"].FrozenBatchNorm2d = type("Unused", (), {})
    with pytest.MonkeyPatch.context() as patch:
        for name, module in stand_ins.items():
            patch.setitem(sys.modules, name, module)
        return pytest.importorskip("timm")


def our_features(architecture, published, image):
    graph, backbone = Graph(architecture.side), BACKBONES[architecture.backbone]
    for level, x in enumerate(backbone.features(graph, backbone.fold(published, architecture), architecture)):
        graph.output(f"level{level}", graph.to_floats(x))
    return run(graph.model().SerializeToString(), image).values()


@pytest.fixture(scope="module")
def vgg19_weights(tmp_path_factory):
    return seeded_vgg19_weights(tmp_path_factory.mktemp("weights") / "vgg19.safetensors")


@torch.no_grad()
def test_resnet_matches_timm(timm, photo):
    published, image = backbone_weights(read_recipe("fast"), None)[0], resized(photo, 96, 96)
    theirs = timm.create_model("resnet18").eval()
    theirs.load_state_dict(tensors(published))
    stages = theirs.forward_intermediates(normalized(image), 4, intermediates_only=True)
    ours = our_features(Architecture("resnet18", 96, [2, 2, 2, 2]), published, image)
    for mine, stage in zip(ours, stages, strict=True):
        assert_close(mine, stage)


@pytest.fixture(scope="module")
def dinov2():
    transformers, source = pytest.importorskip("transformers"), read_recipe("quality").source
    return transformers.Dinov2Model.from_pretrained(source.repository, revision=source.revision, token=False)


def hidden_states(dinov2, image):
    """Each of our 16-pixel patches is given as the 14 pixels that it stands for."""
    patches = F.unfold(normalized(image), 16, stride=16)[0].T.reshape(-1, 3, 16, 16)
    shrunk = F.interpolate(patches, 14, mode="bicubic").flatten(1).T[None]
    return dinov2(
        F.fold(shrunk, len(image) // 16 * 14, 14, stride=14), output_hidden_states=True
    ).hidden_states


@torch.no_grad()
def test_dinov2_matches_transformers(dinov2, photo):
    published, image = backbone_weights(read_recipe("quality"), None)[0], resized(photo, 96, 96)
    states = hidden_states(dinov2, image)
    tokens = torch.cat([F.layer_norm(states[layer][0, 1:], [384], eps=1e-6) for layer in (2, 12)], 1)
    (ours,) = our_features(Architecture("dinov2-small", 96, [2, 12]), published, image)
    assert_close(ours, tokens.T.reshape(1, -1, 6, 6))


@torch.no_grad()
def test_dinov2s_keys_and_attention_match_transformers(dinov2, photo, tmp_path):
    def directions(x):
        x = F.layer_norm(x, [384], eps=1e-6)
        return F.layer_norm(x - x.mean(0), [384], eps=1e-6)[1:]

    def after_norm(part):
        x = F.layer_norm(states[10][0], [384], *pair("norm1"), eps=1e-6)
        return F.linear(x, *pair(f"attention.attention.{part}"))

    def pair(name):
        return (torch.tensor(published[f"encoder.layer.10.{name}.{kind}"]) for kind in ("weight", "bias"))

    published, image = backbone_weights(read_recipe("dinov2-small"), None)[0], resized(photo, 288, 288)
    states = hidden_states(dinov2, image)
    queries, keys = after_norm("query"), after_norm("key")
    logits = torch.einsum("hc,nhc->hn", queries[0].view(6, 64), keys[1:].view(-1, 6, 64)) / 8
    exact = run(export("dinov2-small", tmp_path / "float.onnx", precision="float").read_bytes(), image)
    assert_close(exact["attention"], logits.mean(0).view(1, 1, 18, 18))
    assert_close(
        exact["deep"], torch.cat([directions(states[9][0]), directions(keys)], 1).T.reshape(1, -1, 18, 18)
    )
    rounded = run(cached_model("dinov2-small").read_bytes(), image)
    assert all(np.corrcoef(rounded[role].ravel(), exact[role].ravel())[0, 1] > 0.9 for role in exact)


@pytest.mark.parametrize("name", ["vgg16", "vgg19"])
@torch.no_grad()
def test_vgg_matches_timm(name, timm, vgg19_weights, photo, tmp_path):
    file = vgg19_weights if name == "vgg19" else None
    image = resized(photo, 176, 112)
    with torch.device("meta"):
        theirs = timm.create_model(name)
    theirs.load_state_dict(tensors(backbone_weights(read_recipe(name), file)[0]), strict=False, assign=True)
    expected = {
        "shallow": theirs.features[:5](normalized(image)),
        "deep": theirs.features[:-1](normalized(image)),
    }
    exact = run(export(name, tmp_path / "float.onnx", weights=file, precision="float").read_bytes(), image)
    rounded = run(export(name, tmp_path / "int8.onnx", weights=file).read_bytes(), image)
    for output, wanted in expected.items():
        assert_close(exact[output], wanted)
        assert rounded[output].dtype == np.uint8
        assert cosine(rounded[output], exact[output]) > 0.99


@pytest.mark.parametrize("name", ["fast", "quality"])
def test_int8_follows_float(name, photo, tmp_path):
    side = read_recipe(name).architecture.side
    image = resized(photo, side, side)
    rounded = run(cached_model(name).read_bytes(), image)
    exact = run(export(name, tmp_path / "float.onnx", precision="float").read_bytes(), image)
    assert rounded["objectness"].shape == (1, side // 2, side // 2, 1)
    assert rounded["deep"].shape == (1, side // 16, side // 16, 32)
    assert rounded["heads"].shape == (1, side // 4, side // 4, 1)
    assert rounded["expected_iou"].item() == pytest.approx(exact["expected_iou"].item(), abs=0.05)
    assert all(cosine(rounded[output], exact[output]) > 0.97 for output in exact)


@pytest.mark.parametrize("name", ["fast", "quality", "vgg16", "dinov2-small"])
def test_model_file_is_portable(name):
    serialized = cached_model(name).read_bytes()
    _core.read_model_info(serialized)
    model = onnx.load_from_string(serialized)
    onnx.checker.check_model(model)
    assert (model.ir_version, model.opset_import[0].version) == (9, 17)
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    slots = {"QLinearConv": 3, "DynamicQuantizeMatMul": 1}
    weights = [constants[n.input[slots[n.op_type]]] for n in model.graph.node if n.op_type in slots]
    assert len(weights) >= 13
    # ONNX Runtime 1.20 and 1.21 refuse two nodes without names.
    assert len({node.name for node in model.graph.node}) == len(model.graph.node)
    # Wider weights saturate, silently, on x86 without VNNI.
    assert all(w.dtype == np.int8 and w.min() >= -64 and w.max() <= 63 for w in weights)


def test_export_is_deterministic(tmp_path):
    again = export("fast", tmp_path / "again.onnx", precision="float")
    assert again.read_bytes() == cached_model("fast", precision="float").read_bytes()


def test_weights_are_read_back_from_the_shipped_model(photo):
    architecture, model = read_recipe("fast").architecture, cached_model("fast").read_bytes()
    weights, ranges = read_back(onnx.load_from_string(model))
    again = assemble(Int8Graph(architecture.side, ranges), architecture, weights).model().SerializeToString()
    image = resized(photo, architecture.side, architecture.side)
    for role, output in run(model, image).items():
        assert cosine(run(again, image)[role], output) > 0.9999
    # The first filter is not trained, so it is the published one but for its rounding.
    published = published_backbone(read_recipe("fast"), architecture)
    assert cosine(weights["conv1.weight"], published["conv1.weight"]) > 0.999
    assert weights["conv1.bias"] == pytest.approx(published["conv1.bias"], abs=0.02)


@pytest.mark.parametrize("name", ["fast", "quality", "studio"])
def test_shipped_model_has_its_recipes_tuning(name):
    assert Detector(name).parameters.items() >= read_recipe(name).tuning.items()


def test_changes_to_a_backbone_survive_their_file(tmp_path):
    random, architecture = np.random.default_rng(0), read_recipe("quality").architecture
    start = {"block.weight": random.normal(size=(6, 50)), "block.bias": random.normal(size=6)}
    tensors = {name: 0.01 * random.normal(size=x.shape) for name, x in start.items()} | {
        "top.bias": np.ones(3)
    }
    (tmp_path / "file").write_bytes(serialized(Trained(architecture, tensors, {"top": [0, 2]}, "digest")))
    trained = read_trained(tmp_path / "file")
    assert (trained.architecture, trained.ranges, trained.base) == (architecture, {"top": [0, 2]}, "digest")
    for name, weight in trained.onto(start).items():
        assert weight == pytest.approx(start.get(name, 0) + tensors[name], abs=2e-4)


@pytest.mark.parametrize("name", ["fast", "quality"])
@pytest.mark.parametrize("version", [1, 2])
def test_heads_of_each_format_give_the_maps_that_they_gave(version, name, photo, tmp_path):
    """Releases 0.1.0 and 0.2.0 trained these narrow heads, and wrote their maps with the refinement off."""
    folder = STORED / f"heads-format-{version}"
    model = export(name, tmp_path / "mine.onnx", head=folder / f"{name}.head.safetensors")
    saliency = Detector(model=model, refinement=False).detect(photo[::3, ::3], dtype=np.uint8)
    expected = np.asarray(Image.open(folder / f"{name}.png"))
    assert expected.min() < 10 and expected.max() > 245
    assert np.abs(saliency.astype(int) - expected).mean() < 1.5


def test_torchvision_file_gives_the_same_model(vgg19_weights, tmp_path):
    torch.save(
        tensors(load_file(vgg19_weights)) | {"classifier.0.bias": torch.ones(3)}, tmp_path / "vgg19.pth"
    )
    first, second = (
        export("vgg19", tmp_path / "out.onnx", weights=file, precision="float").read_bytes()
        for file in (vgg19_weights, tmp_path / "vgg19.pth")
    )
    assert first == second


def test_wrong_weights_are_refused(vgg19_weights, tmp_path):
    output, file = tmp_path / "out.onnx", tmp_path / "weights.safetensors"
    with pytest.raises(ModelError, match="does not fit vgg16"):
        export("vgg16", output, weights=vgg19_weights)
    with pytest.raises(ModelError, match="head was trained on"):
        export("quality", output, weights=vgg19_weights)
    with pytest.raises(ModelError, match="parameters were tuned on"):
        export("dinov2-small", output, weights=vgg19_weights)
    with pytest.raises(ModelError, match="is not a head"):
        export("fast", output, head=vgg19_weights)
    with pytest.raises(ValueError, match="also an input"):
        export("vgg19", vgg19_weights, weights=vgg19_weights)
    with pytest.raises(ModelError, match="No such file"):
        export("vgg19", output, weights=file)
    file.write_bytes(vgg19_weights.read_bytes()[:100_000])
    with pytest.raises(ModelError, match="cannot read the weights"):
        export("vgg19", output, weights=file)
    for value, cause in ((1.0, "shape"), (np.nan, "NaN")):
        save_file({f"features.0.{part}": np.full(3, value) for part in ("weight", "bias")}, file)
        with pytest.raises(ModelError, match=cause):
            export("vgg19", output, weights=file)
    assert not output.exists()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([(5, 40), (4, 6, 1, 1), (4, 6, 3, 3)]), st.integers(-6, 3))
def test_rounding_errors_cancel(seed, shape, exponent):
    weight = np.random.default_rng(seed).standard_normal(shape) * 10.0**exponent
    weight[0] = 0
    steps, scale = quantize_weight(weight)
    error = (steps.T - weight.T / scale).T
    assert np.abs(steps).max() == 63
    assert np.abs(error).max() <= 1
    assert np.abs(error.sum(axis=(2, 3) if shape[-1] == 3 else 1)).max() <= 0.501


@pytest.mark.parametrize(("size", "stride"), [(3, 1), (7, 2), (7, 4)])
def test_int8_stem_is_a_plain_convolution(size, stride):
    random = np.random.default_rng(size)
    weight, bias = random.normal(0, 0.5 / size, (16, 3, size, size)), random.normal(0, 0.2, 16)
    image = random.integers(256, size=(32, 48, 3), dtype=np.uint8)
    graph = Int8Graph(None, {"stem": (0, 6)})
    graph.output("out", graph.to_floats(graph.stem("stem", Filter(weight, bias, stride))))
    expected = F.conv2d(
        normalized(image).double(), torch.tensor(weight), torch.tensor(bias), stride, size // 2
    )
    error = run(graph.model().SerializeToString(), image)["out"] - expected.relu().permute(0, 2, 3, 1).numpy()
    assert np.abs(error[:, 2:-2, 2:-2]).max() < 0.08
    assert np.abs(error).max() < 0.4  # the padding is one grey, not each channel's mean


def test_best_range_clips_only_rare_outliers():
    values = np.random.default_rng(0).uniform(0, 1, 2_000_000)
    assert best_range(values) == pytest.approx([0, 1], abs=0.01)
    values[0] = 2
    assert 1 <= best_range(values)[1] < 1.5


def merged_and_whole(image, tokens, places):
    """Two blocks of random weights, on patches of 4 pixels."""
    random = np.random.default_rng(0)
    shapes = {"qkv": (1152, 384), "mix": (384, 384), "widen": (64, 384), "narrow": (384, 64)}
    weights = {
        "embed.weight": random.normal(0, 0.01, (4, 4, 3, 384)),
        "embed.places": random.normal(0, places, (36, 384)),
        "embed.first": random.normal(0, 1, (1, 1, 384)),
    }
    for layer, shape in ((f"block{n}.{name}", shape) for n in (1, 2) for name, shape in shapes.items()):
        weights |= {f"{layer}.weight": random.normal(0, 0.05, shape), f"{layer}.bias": np.zeros(shape[0])}
    for each in (tokens, {}):
        graph = Graph(24)
        graph.output("last", graph.on_grid([*merging.blocks(graph, weights, 2, each)][-1]))
        yield run(graph.model().SerializeToString(), image)["last"]


@pytest.mark.parametrize("tokens", [{1: 12}, {2: 12}, {1: 20, 2: 9}])
def test_merging_equal_tokens_changes_nothing(tokens):
    patches = np.random.default_rng(1).integers(0, 256, (3, 4, 4, 3), np.uint8)
    kinds = np.repeat([0, 1, 2], [26, 9, 1]).reshape(6, 6)  # groups of unequal sizes
    image = patches[kinds].transpose(0, 2, 1, 3, 4).reshape(24, 24, 3)
    image = image * (np.eye(3, dtype=np.uint8)[kinds].repeat(4, 0).repeat(4, 1))
    merged, whole = merged_and_whole(image, tokens, places=0)
    assert merged == pytest.approx(whole, abs=1e-3)


def test_merged_tokens_keep_what_sets_them_apart():
    merged, whole = merged_and_whole(np.zeros((24, 24, 3), np.uint8), {2: 9}, places=5)
    assert len(np.unique(merged[..., 0])) == 36
    assert 0.95 < cosine(merged, whole) < 1
