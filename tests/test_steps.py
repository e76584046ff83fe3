"""Describe, solve and render; what a detector's parameters can affect; and what may be pickled."""

import pickle

import numpy as np
import pytest

import ifisl_fast
from ifisl_fast import Detector, _core
from ifisl_fast.cli import main
from ifisl_fast.detection.settings import PARAMETERS
from ifisl_fast.images import load
from tests.scenes import iou
from tests.toys import bright_box, toy_model

IMAGE, OBJECT = bright_box()
LOOP_OFF = {"classifier_weight": 0, "smoothing": False}


@pytest.fixture
def model(tmp_path):
    return toy_model(tmp_path, tuning={"working_side": 96, "superpixels": 100, "refinement": True})


def test_a_scene_is_solved_again_without_its_network(model, monkeypatch):
    detector, other = Detector(model=model), Detector(model=model, method="point-to-set", sharpness=1)
    expected, scene = [each.detect(IMAGE) for each in (detector, other)], detector.describe(IMAGE)
    assert (expected[0] != expected[1]).any()
    monkeypatch.setattr(detector._jobs.model, "run", None)
    for _ in range(2):
        np.testing.assert_array_equal([each.solve(scene).saliency for each in (detector, other)], expected)
    with pytest.raises(TypeError, match="describe"):
        detector.solve(IMAGE)


@pytest.mark.parametrize("tuning", [LOOP_OFF, {"detail_weight": 1}], ids=str)
def test_a_stage_that_is_off_does_not_run_until_it_is_asked_for(model, tuning):
    result, whole = Detector(model=model, **tuning).analyze(IMAGE), Detector(model=model).analyze(IMAGE)
    assert iou(result.mask(), OBJECT) > 0.95
    assert set(whole.stages.times) - set(result.stages.times) == {
        "superpixels",
        "distances",
        "rounds",
        "smoothing",
    }
    np.testing.assert_array_equal(result.stages.superpixels, whole.stages.superpixels)
    np.testing.assert_array_equal(result.stages.rounds[0].samples, whole.stages.rounds[0].samples)


@pytest.mark.parametrize("wrap", [np.asarray, load])
def test_no_scene_or_result_borrows_pixels(model, wrap):
    detector, buffer = Detector(model=model), IMAGE.copy()
    scene = detector.describe(wrap(buffer))
    results = [detector.analyze(wrap(buffer)), detector.stream().analyze(wrap(buffer))]
    buffer[:] = 0
    for result in [*results, detector.solve(scene)]:
        np.testing.assert_array_equal(result.cutout(), detector.analyze(IMAGE).cutout())


def test_a_streams_three_calls_share_one_past(model):
    detector = Detector(model=model, sharpness=1)
    frames = [bright_box(box=(70, 40, 70 + 2 * k, 60))[0] for k in range(3)]
    plain, mixed = detector.stream(0.8), detector.stream(0.8)
    *_, expected = map(plain.detect, frames)
    assert mixed.locate(frames[0]).boxes == detector.locate(frames[0]).boxes
    mixed.detect(frames[1])
    np.testing.assert_array_equal(mixed.analyze(frames[2]).saliency, expected)
    assert (expected != detector.detect(frames[2])).any()


@pytest.mark.parametrize("tuning", [{}, LOOP_OFF], ids=str)
def test_scenes_results_and_locations_pickle(model, tuning):
    detector = Detector(model=model, **tuning)
    result = detector.analyze(IMAGE)
    scene, copy, location = pickle.loads(
        pickle.dumps((detector.describe(IMAGE), result, detector.locate(IMAGE)))
    )
    for each in (copy, location, detector.solve(scene)):
        assert (each.size, each.confidence, each.focus) == (result.size, result.confidence, result.focus)
        assert (each.boxes, each.crop_box(0.5)) == (result.boxes, result.crop_box(0.5))
    np.testing.assert_array_equal(copy.cutout("red"), result.cutout("red"))
    np.testing.assert_array_equal(copy.stages.smoothed, result.stages.smoothed)
    assert copy.stages.times == result.stages.times


def test_another_releases_pickle_is_refused(model):
    pickled, release = pickle.dumps(Detector(model=model).locate(IMAGE)), ifisl_fast.__version__.encode()
    with pytest.raises(ValueError, match="another release"):
        pickle.loads(pickled.replace(release, b"9" + release[1:]))


@pytest.mark.parametrize("output", ["deep", "objectness"])
@pytest.mark.parametrize("tuning", [{}, LOOP_OFF], ids=str)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_one_wild_output_value_is_refused(model, monkeypatch, output, tuning, value):
    detector = Detector(model=model, **tuning)
    run = detector._jobs.model.run

    def broken(*request):
        outputs = run(*request)
        outputs[output][0, 3, 5, 0] = value
        return outputs

    monkeypatch.setattr(detector._jobs.model, "run", broken)
    with pytest.raises(ValueError, match=f"'{output}' output is not finite"):
        detector.locate(IMAGE)


@pytest.mark.parametrize("outputs", [("deep", "shallow"), ("deep", "objectness")], ids=str)
@pytest.mark.parametrize("method", _core.METHODS)
def test_a_parameter_is_refused_if_and_only_if_it_changes_nothing(tmp_path, photo, outputs, method):
    """A model's tuning may hold any parameter, so that shows what a refused one would have done."""
    # Values under which each rule has something to remove, and each limit binds.
    tuning = {"working_side": 64, "superpixels": 90, "refinement": True, "sharpness": 1, "head_bias": 1}
    tuning |= {"sample_margin": 0.02, "isolation_threshold": 0.4, "compactness_radius": 0.25, "rounds": 2}
    tuning |= {"kernel_width": 0.5, "svm_cost": 1, "classifier_weight": 0.5, "head_lift": 3, "head_peak": 20}

    def outcome(**changes):
        path = toy_model(tmp_path, outputs, input_side=64, tuning=tuning | changes)
        result = Detector(model=path, method=method, threads=1).analyze(photo[::4, ::4])
        hinted = result.refine(keep=[(10, 50)], remove=[(60, 30)])
        return np.r_[result.saliency.flat, hinted.saliency.flat, hinted.confidence]

    model = toy_model(tmp_path, outputs, tuning=tuning)
    accepted, plain = Detector(model=model, method=method).parameters, outcome()
    assert Detector(model=model, method=method, **accepted).parameters == accepted
    for name, (kind, least, most, *_) in PARAMETERS.items():
        if name in ("max_pixels", "trim_margins", "working_side", "superpixels"):
            continue
        matters = any((outcome(**{name: kind(value)}) != plain).any() for value in (least, most))
        assert matters == (name in accepted), name
        if not matters:
            with pytest.raises(ValueError, match=f"{name} cannot affect"):
                Detector(model=model, method=method, **{name: kind(most)})


def test_help_is_short_and_the_parameters_are_one_flag_away(capsys):
    texts = []
    for flag in ("--help", "--help-parameters"):
        with pytest.raises(SystemExit, match="0"):
            main(["explain", flag])
        texts.append(capsys.readouterr().out)
    assert len(texts[0].splitlines()) < 48
    assert all(name in texts[1] for name in ifisl_fast.parameter_help())
    assert "isolation_threshold    0 to 1; default: " in texts[1]
    assert {"superpixels", "rounds", "smoothing"} <= set(ifisl_fast.parameter_help("paper"))
    assert len(ifisl_fast.parameter_help("user")) <= 5
