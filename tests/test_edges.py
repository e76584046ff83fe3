"""Edge fitting moves the outline, and nothing else."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from ifisl_fast import Detector
from ifisl_fast.evaluation import pairs, read_mask, stray
from tests.scenes import meadow

PRESETS = "fast", "quality"


@pytest.fixture(scope="module", params=PRESETS)
def fitted_and_plain(request):
    return Detector(request.param), Detector(request.param, refinement=False)


def tin(label):
    """A red tin on grass. Its `label` has marks in the grass's colour, and red crumbs lie beside it."""
    image, truth = Image.fromarray(meadow(1200, 900)), Image.new("1", (1200, 900))
    for canvas, fill in ((image, (205, 45, 40)), (truth, 1)):
        ImageDraw.Draw(canvas).rounded_rectangle((400, 200, 800, 720), 70, fill)
    for y in range(290, 640, 40) if label else ():
        for left in (430, 756):
            ImageDraw.Draw(image).rectangle((left, y, left + 14, y + 12), (70, 110, 60))
        ImageDraw.Draw(image).rectangle((364, y, 369, y + 5), (205, 45, 40))
    return np.asarray(image), np.asarray(truth)


def test_a_label_gets_no_holes_and_crumbs_become_no_wisps(fitted_and_plain):
    image, truth = tin(label=True)
    alpha = fitted_and_plain[0].detect(image)
    assert alpha[ndimage.binary_erosion(truth, iterations=25)].min() > 0.95
    assert alpha[~ndimage.binary_dilation(truth, iterations=25)].max() < 0.05


def test_the_outline_moves_onto_the_edge(fitted_and_plain):
    image, truth = tin(label=False)
    fitted, plain = (np.sum((detector.detect(image) > 0.5) != truth) for detector in fitted_and_plain)
    assert fitted < 0.5 * plain


def test_far_from_the_outline_no_pixel_changes_side(fitted_and_plain, photo_path):
    for path in sorted(photo_path.parent.glob("*.jpg")):
        fitted, plain = (detector.detect(path) > 0.5 for detector in fitted_and_plain)
        distance = ndimage.distance_transform_edt(plain) + ndimage.distance_transform_edt(~plain)
        p = fitted_and_plain[0].parameters
        cells = p["edge_reach"] + p["refinement_radius"] + 2
        assert distance[fitted != plain].max(initial=0) < cells * np.sqrt(plain.size) / p["working_side"], (
            path
        )


def test_an_object_that_leaves_the_picture_stays_whole_at_the_border(fitted_and_plain):
    image = tin(label=False)[0][:600]
    alpha = fitted_and_plain[0].detect(image)
    assert alpha[-1, 410:790].min() > 0.95


CARS = pytest.mark.xfail(reason="on cars, the fit still adds about a tenth to the stray", strict=True)


@pytest.mark.parametrize("name", ["goods", pytest.param("cars", marks=CARS)])
def test_fitting_lessens_the_stray_of_real_products(fitted_and_plain, data, name):
    fitted, plain = (
        np.median([stray(detector.detect(photo), read_mask(mask)) for photo, mask in pairs(data / name)[::5]])
        for detector in fitted_and_plain
    )
    assert fitted < plain
