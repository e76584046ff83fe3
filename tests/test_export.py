"""The exported graphs against plain torch versions of the same networks."""

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import numpy_helper
from PIL import Image
from safetensors.numpy import load_file, save_file

from ifisl_fast import _core
from ifisl_fast.errors import ModelError
from ifisl_fast.models import cached_model, export
from ifisl_fast.models.calibration import best_range
from ifisl_fast.models.graph import Filter, Graph
from ifisl_fast.models.int8 import Int8Graph, quantize_weight
from ifisl_fast.models.network import features
from ifisl_fast.models.recipe import read_recipe
from ifisl_fast.models.weights import backbone_weights
from ifisl_fast.runtime import open_session
from tests.seeded import VGG19, seeded_vgg19_weights

torch = pytest.importorskip("torch")
F = torch.nn.functional

VGG16 = [64, 64, "M", 128, 128, "M", *[256] * 3, "M", *[512] * 3, "M", *[512] * 3]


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


@torch.no_grad()
def torch_vgg(layout, weights, image):
    layers, inputs = [], 3
    for outputs in layout:
        if outputs == "M":
            layers.append(torch.nn.MaxPool2d(2))
        else:
            layers += [torch.nn.Conv2d(inputs, outputs, 3, padding=1), torch.nn.ReLU()]
            inputs = outputs
    net = torch.nn.ModuleDict({"features": torch.nn.Sequential(*layers)})
    net.load_state_dict(tensors(weights))
    shallow = net.features[:5](normalized(image))
    return {"shallow": shallow, "deep": net.features[5:](shallow)}


def torch_resnet(w, x, recipe):
    def conv(x, name, norm, stride=1):
        x = F.conv2d(x, w[f"{name}.weight"], stride=stride, padding=w[f"{name}.weight"].shape[-1] // 2)
        return F.batch_norm(x, *(w[f"{norm}.{k}"] for k in ("running_mean", "running_var", "weight", "bias")))

    x = F.max_pool2d(conv(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for stage, count in zip("1234", recipe.layers, strict=True):
        for block in (f"layer{stage}.0", f"layer{stage}.1")[:count]:
            shrinks = f"{block}.downsample.0.weight" in w
            y = conv(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks).relu()
            x = conv(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x
            x = (x + conv(y, f"{block}.conv2", f"{block}.bn2")).relu()
        yield x


def torch_dinov2(w, x, recipe):
    def pair(name):
        return w[f"{name}.weight"], w[f"{name}.bias"]

    grid = recipe.side // 16
    patches = F.interpolate(F.unfold(x, 16, stride=16)[0].T.reshape(-1, 3, 16, 16), (14, 14), mode="bicubic")
    x = F.conv2d(patches, *pair("embeddings.patch_embeddings.projection")).flatten(1)
    positions = w["embeddings.position_embeddings"][0]
    places = F.interpolate(positions[1:].T.reshape(1, 384, 37, 37), (grid, grid), mode="bicubic")
    x = torch.cat([w["embeddings.cls_token"][0] + positions[0], x + places[0].flatten(1).T])
    taps = []
    for layer in range(max(recipe.layers)):
        p = f"encoder.layer.{layer}"
        y = F.layer_norm(x, [384], *pair(f"{p}.norm1"), 1e-6)
        qkv = [F.linear(y, *pair(f"{p}.attention.attention.{part}")) for part in ("query", "key", "value")]
        y = F.scaled_dot_product_attention(*(t.view(-1, 6, 64).transpose(0, 1) for t in qkv))
        y = F.linear(y.transpose(0, 1).flatten(1), *pair(f"{p}.attention.output.dense"))
        x = x + w[f"{p}.layer_scale1.lambda1"] * y
        y = F.linear(F.layer_norm(x, [384], *pair(f"{p}.norm2"), 1e-6), *pair(f"{p}.mlp.fc1"))
        x = x + w[f"{p}.layer_scale2.lambda1"] * F.linear(F.gelu(y), *pair(f"{p}.mlp.fc2"))
        if layer + 1 in recipe.layers:
            taps.append(F.layer_norm(x, [384], eps=1e-6))
    yield torch.cat(taps, 1)[1:].T.reshape(1, -1, grid, grid)


@pytest.fixture(scope="module")
def vgg19_weights(tmp_path_factory):
    return seeded_vgg19_weights(tmp_path_factory.mktemp("weights") / "vgg19.safetensors")


@pytest.mark.parametrize(("name", "oracle"), [("fast", torch_resnet), ("quality", torch_dinov2)])
def test_backbone_matches_torch(name, oracle, photo):
    recipe = read_recipe(name)
    weights, _ = backbone_weights(recipe, None)
    graph = Graph(recipe.side)
    for level, feature_map in enumerate(features(graph, recipe, weights)):
        graph.output(f"level{level}", feature_map)
    image = resized(photo, recipe.side, recipe.side)
    ours = run(graph.model().SerializeToString(), image).values()
    for mine, theirs in zip(ours, oracle(tensors(weights), normalized(image), recipe), strict=True):
        assert_close(mine, theirs)


@pytest.mark.parametrize(("name", "layout"), [("vgg16", VGG16), ("vgg19", VGG19)])
def test_vgg_matches_torch(name, layout, vgg19_weights, photo, tmp_path):
    file = vgg19_weights if name == "vgg19" else None
    image = resized(photo, 176, 112)
    expected = torch_vgg(layout, backbone_weights(read_recipe(name), file)[0], image)
    exact = run(export(name, tmp_path / "float.onnx", weights=file, precision="float").read_bytes(), image)
    rounded = run(export(name, tmp_path / "int8.onnx", weights=file).read_bytes(), image)
    for output, theirs in expected.items():
        assert_close(exact[output], theirs)
        assert rounded[output].dtype == np.uint8
        assert cosine(rounded[output], exact[output]) > 0.99


@pytest.mark.parametrize("name", ["fast", "quality"])
def test_int8_follows_float(name, photo, tmp_path):
    side = read_recipe(name).side
    image = resized(photo, side, side)
    rounded = run(cached_model(name).read_bytes(), image)
    exact = run(export(name, tmp_path / "float.onnx", precision="float").read_bytes(), image)
    assert rounded["objectness"].shape == (1, side // 2, side // 2, 1)
    assert rounded["deep"].shape == (1, side // 16, side // 16, 32)
    assert all(cosine(rounded[output], exact[output]) > 0.97 for output in exact)


@pytest.mark.parametrize("name", ["fast", "quality", "vgg16"])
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
    # Wider weights saturate, silently, on x86 without VNNI.
    assert all(w.dtype == np.int8 and w.min() >= -64 and w.max() <= 63 for w in weights)


def test_export_is_deterministic(tmp_path):
    assert export("fast", tmp_path / "again.onnx").read_bytes() == cached_model("fast").read_bytes()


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
        export("fast", output, weights=vgg19_weights)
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
    graph.output("out", graph.stem("stem", Filter(weight, bias, stride)))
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
