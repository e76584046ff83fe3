"""Whatever comes in, out comes a proper map or a clear error."""

import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from ifisl_fast import Detector
from ifisl_fast.detection.settings import PARAMETERS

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


def changes_to(detector):
    names = [name for name in detector.parameters if name != "max_pixels"]
    return st.fixed_dictionaries({}, optional={name: values_of(*PARAMETERS[name][:3]) for name in names})


def assert_proper(result, shape):
    assert result.saliency.shape == shape[:2]
    assert 0 <= result.saliency.min() <= result.saliency.max() <= 1
    assert np.isfinite(result.stages.smoothed).all()
    assert 0 <= result.confidence <= bool(result.boxes)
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
@given(draws=st.data())
def test_any_parameters(photo, options, method, draws):
    parameters = draws.draw(changes_to(Detector(**options, method=method)))
    try:
        detector = Detector(**options, method=method, **parameters)
    except ValueError as error:
        assert re.search("under 8 pixels|cannot all be 0|more than one round|refinement to be on", str(error))
        reject()
    assert_proper(detector.analyze(photo), photo.shape)
