"""Whatever comes in, out comes a proper map or a clear error."""

import contextlib

import numpy as np
import onnx
import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from ifisl_fast import Detector, ModelError, _core, models

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@st.composite
def images(draw):
    side = st.integers(5, 90) | st.sampled_from([1, 257, 700])
    channels = draw(st.sampled_from([(), (1,), (2,), (3,), (4,)]))
    steps = [draw(st.sampled_from([1, 1, -1, 2])) for _ in range(2 + len(channels))]
    shape = np.abs(steps) * (draw(side), draw(side), *channels)
    values = np.random.default_rng(draw(st.integers(0, 9))).random(shape)
    values[: shape[0] // 2, : shape[1] // 2] *= 0.1
    dtype = np.dtype(draw(st.sampled_from(["u1", "u2", ">u2", "f2", "f4", "f8"])))
    values = (values * (1 if dtype.kind == "f" else np.iinfo(dtype).max)).astype(
        dtype, order=draw(st.sampled_from("CF"))
    )
    image = values[tuple(slice(None, None, step) for step in steps)]
    image.flags.writeable = draw(st.booleans())
    return image


def values_of(kind, least, most):
    return (
        st.booleans()
        if kind is bool
        else st.integers(int(least), int(most))
        if kind is int
        else st.floats(least, most)
    )


PARAMETERS = st.fixed_dictionaries(
    {},
    optional={name: values_of(*rest) for name, *rest, _ in _core.parameter_list() if name != "max_pixels"},
)


def assert_proper(result, shape):
    assert result.saliency.shape == shape[:2]
    assert 0 <= result.saliency.min() <= result.saliency.max() <= 1
    assert np.isfinite(result.stages.smoothed).all()
    assert (result.confidence >= 0.5) == bool(result.boxes)
    for x, y, width, height in [*result.boxes, result.crop_box(1.5)]:
        assert 0 <= x < x + width <= shape[1]
        assert 0 <= y < y + height <= shape[0]


@settings(seeded, max_examples=120)
@given(image=images())
def test_any_shape_strides_and_dtype(detector, image):
    before = image.copy()
    result = detector.analyze(image)
    assert_proper(result, image.shape)
    np.testing.assert_array_equal(detector.detect(image), detector.detect(before))
    np.testing.assert_array_equal(image, before)


@pytest.mark.parametrize("options", [{"preset": "fast"}, {"backbone": "vgg16"}], ids=str)
@pytest.mark.parametrize("method", ["ifisl", "point-to-set"])
@settings(seeded, max_examples=20)
@given(parameters=PARAMETERS)
def test_any_parameters(photo, options, method, parameters):
    try:
        detector = Detector(**options, method=method, **parameters)
    except ValueError as error:
        assert "under 8 pixels" in str(error) or "cannot all be 0" in str(error)
        reject()
    assert_proper(detector.analyze(photo), photo.shape)


@pytest.fixture(scope="module")
def model():
    return models.cached_model("fast").read_bytes()


def with_metadata(model, key, value, *, seal):
    proto = onnx.load_from_string(model)
    entries = {entry.key: entry.value for entry in proto.metadata_props} | {f"ifisl.{key}": value}
    onnx.helper.set_model_props(proto, {name: text for name, text in entries.items() if text is not None})
    if seal:
        checksum = _core.model_checksum(proto.SerializeToString())
        return with_metadata(proto.SerializeToString(), "checksum", checksum, seal=False)
    return proto.SerializeToString()


@settings(seeded, max_examples=60)
@given(
    key=st.sampled_from(["format", "preset", "backbone", "precision", "outputs", "input_side", "input_fit"]),
    value=st.none()
    | st.text(max_size=8)
    | st.integers(-5, 2000).map(str)
    | st.sampled_from(["paper", "area", "quality"]),
    seal=st.booleans(),
)
def test_any_metadata(model, photo, tmp_path_factory, key, value, seal):
    path = tmp_path_factory.getbasetemp() / "edited.onnx"
    path.write_bytes(edited := with_metadata(model, key, value, seal=seal))
    with contextlib.suppress(ModelError):
        assert_proper(Detector(model=path).analyze(photo), photo.shape)
        assert seal or edited == with_metadata(model, "format", "1", seal=False)


@settings(seeded, max_examples=40)
@given(position=st.floats(0.001, 0.999), cut=st.booleans())
def test_damage_anywhere_is_noticed(model, position, cut):
    at = int(position * len(model))
    with pytest.raises(ModelError):
        _core.read_model_info(model[:at] if cut else model[:at] + bytes([model[at] ^ 4]) + model[at + 1 :])


def test_newer_and_foreign_models_say_so(model):
    with pytest.raises(ModelError, match=r"format 2, newer.*upgrade"):
        _core.read_model_info(with_metadata(model, "format", "2", seal=False))
    foreign = onnx.load_from_string(model)
    del foreign.metadata_props[:]
    with pytest.raises(ModelError, match="not written by `ifisl-fast export`"):
        _core.read_model_info(foreign.SerializeToString())
