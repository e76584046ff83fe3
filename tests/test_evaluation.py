import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from sklearn.metrics import fbeta_score, jaccard_score

from ifisl_fast.evaluation import Scores, matching, pairs, read_map, read_mask, stray


def summary(*cases):
    scores = Scores(boundary=True)
    for case in cases:
        scores.add(*case)
    return scores.summary()


def f_measure(precision, recall):
    return 1.3 * precision * recall / max(0.3 * precision + recall, 1e-12)


def random_case(seed):
    field, noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(2, 50, 70)), (0, 4, 4))
    return (255 / (1 + np.exp(2 - 30 * (field + noise)))).astype(np.uint8), field > 0.03


def test_dss_gets_its_published_scores_on_sod(data):
    scores = Scores()
    for mask, saved in matching(data / "sod/masks", data / "sod/dss-maps"):
        scores.add(read_map(saved), read_mask(mask))
    result = scores.summary()
    assert [round(score, 3) for score in (result.max_f, result.adaptive_f, result.mae)] == [
        0.844,
        0.795,
        0.121,
    ]
    assert (result.images, result.boundary_f) == (300, None)


def test_scores_follow_their_definitions():
    cases = [random_case(seed) for seed in range(4)]
    curve = np.mean(
        [
            [(m[s >= t].mean() if s.max() >= t else 0, (s[m] >= t).mean()) for t in range(256)]
            for s, m in cases
        ],
        0,
    )
    adaptive = [fbeta_score(m.ravel(), s.ravel() >= min(255, 2 * s.mean()), beta=0.3**0.5) for s, m in cases]
    for result in (summary(*cases), summary(*((s / 255, m * np.uint8(255)) for s, m in cases))):
        assert np.allclose(np.transpose([result.precision, result.recall]), curve)
        assert result.max_f == pytest.approx(max(f_measure(*point) for point in curve))
        assert result.adaptive_f == pytest.approx(np.mean(adaptive))
        assert result.mae == pytest.approx(np.mean([np.abs(s / 255 - m) for s, m in cases]))
        assert result.iou == pytest.approx(
            np.mean([jaccard_score(m.ravel(), s.ravel() > 127) for s, m in cases])
        )


@pytest.mark.parametrize("seed", range(4))
def test_boundary_f_agrees_with_a_distance_transform(seed):
    saliency, mask = random_case(seed)
    ours, theirs = (m & ~ndimage.binary_erosion(m, border_value=1) for m in (saliency > 127, mask))
    shares = [
        (ndimage.distance_transform_edt(~b)[a] <= 3).mean() for a, b in ((ours, theirs), (theirs, ours))
    ]
    assert summary((saliency, mask)).boundary_f == pytest.approx(f_measure(*shares))


def test_an_empty_scene_is_scored():
    empty = np.zeros((9, 9), bool)
    right, wrong = summary((empty, empty)), summary((~empty, empty))
    assert (right.mae, right.iou, right.boundary_f) == (0, 1, 1)
    assert (wrong.mae, wrong.iou, wrong.boundary_f, wrong.max_f) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("saliency", "cause"),
    [(np.zeros((3, 4)), "shape"), (np.full((3, 3), 200.0), "200"), (np.eye(3) * np.nan, "nan")],
)
def test_bad_maps_are_refused(saliency, cause):
    with pytest.raises(ValueError, match=cause):
        Scores().add(saliency, np.eye(3, dtype=bool))


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "I;16", "alpha"])
def test_masks_are_read_however_they_were_saved(tmp_path, mode):
    mask = np.eye(8, dtype=bool)
    special = {"I;16": mask * np.uint16(65535), "alpha": np.dstack([mask | True, mask]) * np.uint8(255)}
    image = Image.fromarray(special[mode]) if mode in special else Image.fromarray(mask).convert(mode)
    image.save(tmp_path / "a.png")
    assert np.array_equal(read_mask(tmp_path / "a.png"), mask)


def test_a_mask_of_ones_is_not_taken_for_empty(tmp_path):
    Image.fromarray(np.eye(8, dtype=np.uint8)).save(tmp_path / "a.png")
    with pytest.raises(ValueError, match="reaches only 1"):
        read_mask(tmp_path / "a.png")


def test_pairs_are_matched_by_name_and_none_is_dropped(tmp_path):
    with pytest.raises(ValueError, match="images/ and masks/"):
        pairs(tmp_path)
    for name in ("images/a.b.JPG", "images/._a.jpg", "images/notes.txt", "masks/a.b.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert pairs(tmp_path) == [(tmp_path / "images/a.b.JPG", tmp_path / "masks/a.b.png")]
    (tmp_path / "images/c.jpg").touch()
    with pytest.raises(ValueError, match=r"no match.*c\.jpg"):
        pairs(tmp_path)
    (tmp_path / "images/c.png").touch()
    with pytest.raises(ValueError, match="only in their suffix"):
        pairs(tmp_path)


@pytest.mark.parametrize("size", [(7, 9), (300, 250), (200, 1000), (1630, 90)])
def test_stray_follows_its_definition(size):
    field, noise = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(2, *size)), (0, 9, 9))
    truth = field > np.median(field)
    alpha = 1 / (1 + np.exp(-4 * (field - np.median(field) + noise) / field.std()))
    distance = ndimage.distance_transform_edt(truth) + ndimage.distance_transform_edt(~truth)
    error = np.abs(alpha - truth)
    expected = 100 * error[(error >= 0.1) & (distance > 0.004 * max(size))].sum() / truth.sum()
    assert expected > 0
    assert stray(alpha, truth) == pytest.approx(expected)
    assert stray(np.uint8(np.rint(255 * alpha)), np.uint8(255 * truth)) == pytest.approx(expected, rel=0.01)


def test_stray_counts_a_hole_and_a_wisp_but_not_a_shifted_outline_or_a_faint_haze():
    truth = np.zeros((500, 1000), bool)
    truth[100:300, 100:600] = True
    alpha = np.maximum(np.roll(truth, 4, axis=1), 0.09)
    assert stray(alpha, truth) == 0
    alpha[150:160, 200:300], alpha[400:410, 200:300] = 0, 0.5
    assert stray(alpha, truth) == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("alpha", "truth", "message"),
    [
        (np.ones((4, 5)), np.ones((5, 4)), "height, width"),
        (np.ones((4, 5)), np.zeros((4, 5)), "no object"),
        (np.full((4, 5), 255), np.ones((4, 5)), "alpha must be in 0..1"),
        (np.ones((4, 5)), np.full((4, 5), np.nan), "truth must be in 0..1"),
    ],
)
def test_stray_refuses_what_it_cannot_measure(alpha, truth, message):
    with pytest.raises(ValueError, match=message):
        stray(alpha, truth)
