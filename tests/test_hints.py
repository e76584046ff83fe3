"""Points and boxes on one picture, and the confidence."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import ifisl_fast
from benchmarks.clicks import refining
from benchmarks.variants import labelled
from ifisl_fast import Crop, Cutout, Detector, Hints, Map, render
from ifisl_fast.cli import main
from ifisl_fast.explain import figure
from tests.scenes import RED, YELLOW, iou, meadow, with_balls
from tests.toys import bright_box, toy_model

TWINS, (LEFT, RIGHT) = with_balls((110, 150, 55, RED), (290, 150, 55, RED))
AROUND_LEFT = (45, 85, 130, 130)


@pytest.mark.parametrize("method", ["ifisl", "point-to-set"])
@pytest.mark.parametrize(
    "options", [{}, {"preset": "quality"}, {"preset": "paper", "backbone": "dinov2-small"}], ids=str
)
def test_a_click_or_a_box_chooses_between_twins(options, method):
    result = Detector(method=method, **options).analyze(TWINS)
    assert iou(result.mask(), LEFT | RIGHT) > 0.8
    for hints in ({"remove": [(290, 150)]}, {"box": AROUND_LEFT}):
        chosen = result.refine(**hints)
        assert iou(chosen.mask(), LEFT) > 0.8
        assert len(chosen.boxes) == 1


@pytest.mark.parametrize("hints", [{"keep": [(320, 220)]}, {"box": (275, 175, 90, 90)}], ids=["keep", "box"])
def test_a_hint_finds_what_the_network_missed(tmp_path, hints):
    image, (bright, dark) = with_balls((100, 100, 50, (250, 250, 250)), (320, 220, 40, (20, 20, 160)))
    result = Detector(model=toy_model(tmp_path)).analyze(image)
    assert not result.mask()[dark].any()
    assert iou(result.refine(**hints).mask(), dark if "box" in hints else bright | dark) > 0.8


def test_what_was_right_stays(detector):
    result = detector.analyze(TWINS)
    agreeing = result.refine(keep=[(110, 150)], remove=[(200, 40), (20, 280)], box=(20, 50, 370, 200))
    assert iou(agreeing.mask(), result.mask()) > 0.97
    stray = result.refine(keep=[(200, 30)])
    assert (stray.mask() != result.mask())[150:].mean() < 0.01


@st.composite
def hinted_pictures(draw):
    """With bars or transparent parts, whose pixels no solving can reach."""
    width, height = draw(st.sampled_from([(1, 1), (7, 300), (200, 150), (900, 700)]))
    image = np.array(Image.fromarray(TWINS).resize((width, height)).convert("RGBA"))
    if draw(st.booleans()):
        image[: height // 3, :, 3] = 0
    image = np.pad(
        image[..., : draw(st.sampled_from([3, 4]))], [(0, 0), [draw(st.sampled_from([0, 60]))] * 2, (0, 0)]
    )
    anywhere = st.tuples(st.integers(0, image.shape[1] - 1), st.integers(0, height - 1))
    points = draw(st.lists(anywhere, min_size=1, max_size=8, unique=True))
    points += {(x - 1, y) for x, y in points if x} - {*points}  # and neighbours, on either side or the same
    keep = [point for point in points if draw(st.booleans())]
    return image, keep, [point for point in points if point not in keep]


@settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck), max_examples=40
)
@given(case=hinted_pictures(), dtype=st.sampled_from([np.float32, np.uint8]))
def test_a_hinted_pixel_always_ends_on_its_side(detector, case, dtype):
    image, keep, remove = case
    mask = detector.detect(image, keep=keep, remove=remove, dtype=dtype) > (
        0.5 if dtype is np.float32 else 127
    )
    assert all(mask[y, x] for x, y in keep)
    assert not any(mask[y, x] for x, y in remove)


def test_a_stroke_of_many_points_holds(detector):
    rows, columns = np.nonzero(RIGHT[::2, ::2])
    mask = detector.analyze(TWINS, remove=2 * np.c_[columns, rows]).mask()
    assert iou(mask, LEFT) > 0.9


def test_nothing_outside_the_box_is_kept(detector):
    result = detector.analyze(TWINS, box=(60.5, -20, 90, 500))
    assert result.hints.box == (60, -20, 91, 500)
    assert result.mask()[:, 60:151][LEFT[:, 60:151]].mean() > 0.95
    assert not np.delete(result.saliency, np.s_[60:151], axis=1).any()
    assert [(box.x, box.width) for box in result.boxes] == [(60, 91)]


def test_hints_are_in_the_pixels_of_the_whole_upright_file(detector):
    framed = Image.fromarray(np.pad(TWINS, [(0, 0), (200, 200), (0, 0)])).resize((3200, 1200))
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 3
    framed.rotate(180).save(file, "jpeg", exif=exif, quality=95)
    [box] = detector.locate(file.getvalue(), remove=[(4 * 490, 600)]).boxes  # which decodes it smaller
    assert box == pytest.approx((4 * 255, 4 * 95, 4 * 110, 4 * 110), abs=30)


def test_refine_takes_its_own_hints_alone_and_runs_no_network(monkeypatch):
    detector, hints = Detector(), {"keep": [(200, 30)], "remove": [(290, 150)]}
    plain, hinted, scene = detector.analyze(TWINS), detector.analyze(TWINS, **hints), detector.describe(TWINS)
    np.testing.assert_array_equal(ifisl_fast.detect(TWINS, **hints), hinted.saliency)
    monkeypatch.setattr(detector._jobs.model, "run", None)
    for again in (plain.refine(box=AROUND_LEFT).refine(**hints), detector.solve(scene, **hints)):
        np.testing.assert_array_equal(again.saliency, hinted.saliency)
    np.testing.assert_array_equal(hinted.refine().saliency, plain.saliency)
    assert (hinted.hints, plain.hints) == (Hints(((200, 30),), ((290, 150),)), Hints())


def test_a_pickled_result_keeps_its_hints_and_needs_its_model_only_to_refine(tmp_path):
    model = toy_model(tmp_path, ("deep", "shallow"))
    result = Detector(model=model, rounds=1).analyze(bright_box()[0], keep=[(5, 5)])
    pickled = pickle.dumps(result)
    refined = pickle.loads(pickled).refine(remove=[(90, 60)])
    np.testing.assert_array_equal(refined.saliency, result.refine(remove=[(90, 60)]).saliency)
    model.unlink()
    np.testing.assert_array_equal(pickle.loads(pickled).saliency, result.saliency)


@pytest.mark.parametrize(
    ("hints", "error", "words"),
    [
        ({"keep": [(400, 10)]}, ValueError, r"\(400, 10\) to keep is outside the image, which is 400 x 300"),
        ({"remove": [(5, -0.5)]}, ValueError, "to remove is outside"),
        ({"keep": [(np.nan, 1)]}, ValueError, "outside"),
        ({"keep": [(10**400, 1)]}, ValueError, "outside"),
        ({"keep": [(5.2, 5)], "remove": [(9, 9), (5.7, 5)]}, ValueError, r"contradict.*\(5, 5\)"),
        ({"keep": [(300, 5)], "box": AROUND_LEFT}, ValueError, "contradict.*outside the box"),
        ({"box": (400, 0, 10, 10)}, ValueError, "box .* is outside the image"),
        ({"box": (10, 10, 0, 10)}, ValueError, "sides above 0"),
        ({"box": (10, 10, np.inf, 10)}, ValueError, "box must be"),
        ({"keep": [(1, 1)] * 10_001}, ValueError, "more than 10000 points"),
        ({"keep": (5, 5)}, TypeError, r"keep must be a list of \(x, y\)"),
        ({"remove": ["55"]}, TypeError, "remove must be"),
        ({"box": (1, 2, 3)}, TypeError, "box must be"),
    ],
)
def test_bad_hints_are_refused(detector, hints, error, words):
    with pytest.raises(error, match=words):
        detector.analyze(TWINS, **hints)


@pytest.mark.parametrize("preset", ["fast", "quality"])
def test_clicks_mend_real_masks_and_confidence_tells_which_need_it(data, preset):
    detector, scores = Detector(preset), []
    for image, truth in labelled(data / "sod", 6):
        result = detector.analyze(image)
        clicks = refining(result, truth)
        scores.append([result.confidence, *(next(clicks) for _ in range(4))])
    confidence, none, one, _, three = np.transpose(scores)
    assert one.mean() > none.mean() + 0.03
    assert three.mean() > none.mean() + 0.09
    assert np.abs(confidence - none).mean() < 0.17
    assert np.corrcoef(confidence, none)[0, 1] > 0.6


def test_a_low_confidence_empties_nothing(detector):
    sure, doubtful = detector.analyze(TWINS), Detector(confidence_bias=-10).analyze(TWINS)
    assert doubtful.confidence < 0.1 < 0.8 < sure.confidence
    assert doubtful.boxes == sure.boxes
    assert doubtful.crop_box(0.5) == (125, 0, 150, 300) != sure.crop_box(0.5)
    np.testing.assert_array_equal(doubtful.cutout(), sure.cutout())


def test_confidence_heeds_the_network_until_hints_overrule_it(tmp_path):
    image = bright_box()[0]  # so dark that the toy's own estimate, its mean brightness, is low
    with_estimate, without = (
        Detector(model=toy_model(tmp_path, ("deep", "objectness", *more))).analyze(image)
        for more in (["expected_iou"], [])
    )
    assert with_estimate.confidence < without.confidence - 0.05
    assert with_estimate.refine(keep=[(90, 60)]).confidence == without.refine(keep=[(90, 60)]).confidence


@pytest.mark.parametrize("task", [Map(), Cutout("black"), Crop(0.5)], ids=lambda task: type(task).__name__)
def test_an_animation_takes_its_first_frames_hints(detector, task):
    scenes = [with_balls((70 + 12 * step, 150, 45, RED), (330, 150, 55, YELLOW)) for step in range(6)]
    first, *rest = (Image.fromarray(image) for image, _ in scenes)
    first.save(file := io.BytesIO(), "webp", save_all=True, append_images=rest, lossless=True)
    made = Image.open(
        io.BytesIO(render(detector, file.getvalue(), task, "webp", box=(15, 95, 110, 110)).content)
    )
    made.seek(5)
    last = np.asarray(made.convert("RGB"))
    if isinstance(task, Crop):
        assert (last[..., 0] > 140).sum() > 0.9 * scenes[5][1][0].sum()
        assert last[..., 1].max() < 170, "the yellow ball is left out"
    else:
        assert iou(last[..., 0] > 100, scenes[5][1][0]) > 0.85


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Image.fromarray(TWINS).save("in/twins.png")


def lines_of(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize("command", ["detect", "cutout", "crop"])
@pytest.mark.parametrize("hints", ["--remove 290,150 --keep 110,150 --keep 100,140", "--box 45,85,130,130"])
def test_the_commands_take_hints_and_a_resumed_run_sees_them_change(folder, command, hints):
    for extra, count in (("", 2), (hints, 1)):
        assert main(f"{command} in -o out --json found.jsonl {extra}".split()) == 0
        assert len(lines_of("found.jsonl")[0]["boxes"]) == count


def test_a_hint_outside_the_file_writes_nothing(folder, capsys):
    assert main(["detect", "in/twins.png", "-o", "map.png", "--keep", "500,5"]) == 1
    assert "in/twins.png: the point (500, 5) to keep is outside the image" in capsys.readouterr().err
    assert not Path("map.png").exists()


def test_a_folder_run_lists_the_doubtful_files_even_when_resumed(folder, capsys):
    Image.fromarray(meadow()).save("in/meadow.png")
    assert main(["detect", "in", "-o", "out"]) == 0
    for _ in range(2):
        assert main(["detect", "in", "-o", "out", "--review", "review.jsonl"]) == 0
        assert [(line["input"], line["output"]) for line in lines_of("review.jsonl")] == [
            ("in/meadow.png", "out/meadow.png")
        ]
    assert "2 up to date, 0 failed, 1 to review" in capsys.readouterr().err

    Path("in/broken.jpg").write_text("no photo")
    assert main(["detect", "in", "-o", "out", "--review", "review.jsonl", "--review-below", "1"]) == 1
    listed = lines_of("review.jsonl")
    assert [Path(line["input"]).stem for line in listed] == ["broken", "meadow", "twins"]
    assert "failure" in listed[0]


@pytest.mark.parametrize("options", ["--review in/twins.png", "--review a --json a", "--review-below 0.3"])
def test_a_bad_review_list_is_refused(folder, options):
    assert main(f"detect in -o out {options}".split()) == 1
    assert np.array_equal(Image.open("in/twins.png"), TWINS)


def test_explain_shows_the_hints(detector, folder):
    result = detector.analyze(TWINS, keep=[(110, 150)], remove=[(200, 30)], box=AROUND_LEFT)
    [axes] = (axes for axes in figure(result).axes if axes.get_title().startswith("Hints"))
    assert [line.get_xydata().tolist() for line in axes.lines] == [[[110, 150]], [[200, 30]]]
    assert axes.patches[0].get_bbox().bounds == AROUND_LEFT
    assert main(["explain", "in/twins.png", "-o", "stages.svg", "--remove", "290,150"]) == 0
    assert "1 to remove" in Path("stages.svg").read_text()
